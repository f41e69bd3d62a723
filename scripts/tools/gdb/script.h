/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the gdb commands that follow modules as they come and go. */
#ifndef MODLAB_GDB_SCRIPT_H
#define MODLAB_GDB_SCRIPT_H

#include "scripts/lib/ko/ko.h"

struct gdb_module {
	struct ko *loaded; /* as the guest has it, which may be without debug information */
	char *path; /* of the file for gdb */
};

struct gdb_facts {
	const char *socket;
	const char *first_argument; /* the register that holds it */
	guint64 parse_args; /* addresses in the running kernel */
	guint64 do_init_module;
	guint64 free_module;
	const char *vmlinux; /* NULL if it has no symbols */
	guint64 slide; /* how far the running kernel is from where @vmlinux says */
	const char *reference; /* a module whose debug information describes struct module */
	const GPtrArray *modules; /* of struct gdb_module; the first of each name counts */
	const GPtrArray *source_dirs;
};

char *gdb_script(const struct gdb_facts *facts);

#endif
