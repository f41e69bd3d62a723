/* SPDX-License-Identifier: GPL-2.0 */
/* The table through which a kernel starts its built-in code. */
#ifndef MODLAB_KO_INITCALL_H
#define MODLAB_KO_INITCALL_H

#include "scripts/lib/ko/ko.h"

/* The strings live as long as the vmlinux. */
struct ko_initcall {
	const char *level; /* as in section names: "con", "early", "0" to "7s", "rootfs" */
	const char *level_name; /* as in macro names: "device", "late_sync" */
	const char *function; /* NULL if neither the entry nor its target has a name */
	const char *module; /* KBUILD_MODNAME; NULL if the entry's name does not hold it */
	unsigned int line; /* of the macro in its source file; 0 likewise */
	const char *symbol; /* the entry's own name, or NULL */
	const char *stub; /* what the entry leads to under Clang's LTO, or NULL */
	guint64 entry; /* its address */
	guint64 target;
	bool relative; /* a 32-bit distance, not a pointer */
};

/* Of struct ko_initcall, in the order of the calls. Fails if @vmlinux has no symbols. */
[[nodiscard]] GArray *ko_initcalls(const struct ko *vmlinux, GError **error);

#endif
