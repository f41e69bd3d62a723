/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the architectures' module loaders. */
#ifndef MODLAB_KO_MACHINE_H
#define MODLAB_KO_MACHINE_H

#include <glib.h>
#include <stdbool.h>

struct ko_range {
	gint64 min;
	gint64 max;
};

/* A run of relocation types that the loader applies. */
struct ko_relocation_rule {
	guint32 first;
	guint32 last; /* 0 if there is only the first */
	guint8 width; /* the bytes patched */
	bool relative;
	struct ko_range fits; /* the results that it accepts; zeros if any */
};

struct ko_machine {
	unsigned int number; /* e_machine */
	const char *name;

	/* The rest is filled in for the architectures that can be a guest's. */
	const struct ko_relocation_rule *rules;
	size_t rule_count;
	bool wants_zero_targets;
	struct ko_range addresses; /* of the kernel and its modules, as signed numbers */
	guint64 module_space; /* in bytes, with the configuration that leaves the most */
	const char *required_sections[2];
	const char *ftrace_section; /* required too, with CONFIG_DYNAMIC_FTRACE */
	const char *init_ftrace_section;
	const char *ignored_import;
	const char *retpoline_options[2];
	const char *cfi_preamble; /* the prefix of the symbol that kCFI puts before a function */
};

/* An architecture that is not in the table has the name "unknown". */
const struct ko_machine *ko_machine(unsigned int number);

/* NULL if the loader does not know @type. */
const struct ko_relocation_rule *ko_relocation_rule(const struct ko_machine *machine, guint32 type);

#endif
