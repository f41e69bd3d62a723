/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a gdb script that adds and removes symbols as the guest loads and unloads modules. */
#ifndef MODLAB_GDB_SCRIPT_H
#define MODLAB_GDB_SCRIPT_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/ko/ko.h"

struct gdb_module {
	struct ko *loaded; /* the file that the guest loads, which might lack debug information */
	char *path; /* the file from which gdb reads the symbols */
};

/* What the script needs to know about the guest. */
struct gdb_facts {
	const char *socket;
	const char *first_argument; /* the register that holds a function's first argument */
	guint64 parse_args; /* the addresses of these three functions in the running kernel */
	guint64 do_init_module;
	guint64 free_module;
	const char *vmlinux; /* the kernel's ELF file, or NULL if that file has no symbols */
	guint64 slide; /* an address in the running kernel minus the same address in @vmlinux */
	const char *reference; /* a module whose debug information describes struct module */
	const GPtrArray *modules; /* of struct gdb_module; if names repeat, the first is used */
	const struct args *source_dirs;
};

char *gdb_script(const struct gdb_facts *facts);

#endif
