/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out /lib/modules for a guest. */
#ifndef MODLAB_KERNEL_STAGE_H
#define MODLAB_KERNEL_STAGE_H

#include "scripts/base/fileset.h"
#include "scripts/kernel/kernel.h"

struct stage_request {
	const char *const *user_files; /* .ko files; they shadow all others of the same name */
	const char *const *lab_files; /* modlab's own .ko files; they shadow the kernel's */
	const char *const *kernel_names; /* the kernel's own modules; built-in ones are ignored */
};

/*
 * Adds the modules, uncompressed, with all that they depend on and the indexes that kmod's depmod
 * makes of them. What is in @present, an earlier result or NULL, is in the guest and not added
 * again. The same request gives the same files, quickly.
 */
bool stage_modules(const struct kernel *kernel, const struct stage_request *request,
		   const struct fileset *present, struct fileset *files, GError **error);

#endif
