/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a kernel's initcall table, which lists the init functions of its built-in code. */
#ifndef MODLAB_KO_INITCALL_H
#define MODLAB_KO_INITCALL_H

#include "scripts/lib/ko/ko.h"

/* The strings are valid until the vmlinux is closed. */
struct ko_initcall {
	const char *level; /* as in section names: "con", "early", "0" to "7s", "rootfs" */
	const char *level_name; /* as in macro names: "device", "late_sync" */
	const char *function; /* NULL if no symbol gives the function's name */
	const char *module; /* KBUILD_MODNAME, or NULL if @symbol does not contain it */
	unsigned int line; /* the source line of the initcall macro, or 0 if it is not known */
	const char *symbol; /* the symbol of the table entry itself, or NULL */
	const char *stub; /* the wrapper that calls @function; NULL without Clang's LTO */
	guint64 entry; /* the address of the table entry */
	guint64 target; /* the address that the entry points to */
	bool relative; /* the entry is a 32-bit offset from its own address, and not a pointer */
};

/* Returns an array of struct ko_initcall, in call order. Fails if @vmlinux has no symbols. */
[[nodiscard]] GArray *ko_initcalls(const struct ko *vmlinux, GError **error);

#endif
