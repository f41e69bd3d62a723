/* SPDX-License-Identifier: GPL-2.0 */
/* The causes of a failure to load or unload a module. cause_table.h lists them. */
#ifndef MODLAB_EXPLAIN_CAUSE_H
#define MODLAB_EXPLAIN_CAUSE_H

/* The kernel's module loader runs its checks in this order. The first failure sets the errno. */
enum loader_step {
	LOADER_STEP_PERMISSION,
	LOADER_STEP_READ,
	LOADER_STEP_UNPACK,
	LOADER_STEP_SIGNATURE,
	LOADER_STEP_ELF,
	LOADER_STEP_BLACKLIST,
	LOADER_STEP_LAYOUT_CRC,
	LOADER_STEP_VERMAGIC,
	LOADER_STEP_EARLY_NAME,
	LOADER_STEP_SECTIONS,
	LOADER_STEP_NAME,
	LOADER_STEP_PERCPU,
	LOADER_STEP_CONSTRUCTORS,
	LOADER_STEP_EXPORT_TABLES,
	LOADER_STEP_TAGS,
	LOADER_STEP_SYMBOLS, /* the loader tries all symbols, and the last failure sets the errno */
	LOADER_STEP_RELOCATIONS,
	LOADER_STEP_FINALIZE,
	LOADER_STEP_EXPORTS,
	LOADER_STEP_NOTIFIERS,
	LOADER_STEP_PARAMETERS, /* here too, the last failure sets the errno */
	LOADER_STEP_SYSFS,
	LOADER_STEP_INIT,
	LOADER_STEP_NONE, /* for causes that do not come from the loader */
};

enum cause_id {
#define CAUSE(constant, ...) constant,
#include "scripts/tools/explain/cause_table.h"
#undef CAUSE
	CAUSE_COUNT,
};

struct cause_type {
	const char *id;
	enum loader_step step;
	int errno_value; /* 0 if the cause does not determine the errno */
	const char *fix; /* the default advice; a check may give more exact advice */
};

extern const struct cause_type explain_cause_types[CAUSE_COUNT];

#endif
