/* SPDX-License-Identifier: GPL-2.0 */
/* A table of the differences between the module loaders of the CPU architectures. */
#ifndef MODLAB_KO_MACHINE_H
#define MODLAB_KO_MACHINE_H

#include <glib.h>

struct ko_range {
	gint64 min;
	gint64 max;
};

/* Describes how the loader applies the relocation types from @first to @last. */
struct ko_relocation_rule {
	guint32 first;
	guint32 last; /* 0 if the rule is for one type only */
	guint8 width; /* how many bytes the relocation changes */
	bool relative;
	struct ko_range fits; /* the range of valid results; all zero if there is no limit */
};

struct ko_machine {
	unsigned int number; /* e_machine */
	const char *name;

	/* The members below are set only for the architectures that modlab can run in a guest. */
	const struct ko_relocation_rule *rules;
	size_t rule_count;
	bool wants_zero_targets; /* the loader refuses to patch bytes that are not zero */
	struct ko_range addresses; /* where the kernel and its modules are, as signed numbers */
	guint64 module_space; /* the most bytes that any configuration reserves for all modules */
	const char *required_sections[2];
	const char *ftrace_section; /* a section that CONFIG_DYNAMIC_FTRACE requires */
	const char *init_ftrace_section;
	const char *ignored_import; /* an undefined symbol that the loader accepts */
	const char *retpoline_options[2];
	const char *cfi_preamble; /* the prefix of the symbol that kCFI puts before a function */
};

/* An architecture that is not in the table has the name "unknown". */
const struct ko_machine *ko_machine(unsigned int number);

/* Returns NULL if the loader does not support the relocation @type. */
const struct ko_relocation_rule *ko_relocation_rule(const struct ko_machine *machine, guint32 type);

#endif
