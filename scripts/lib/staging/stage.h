/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out /lib/modules for a guest. */
#ifndef MODLAB_STAGING_STAGE_H
#define MODLAB_STAGING_STAGE_H

#include "scripts/lib/base/fileset.h"
#include "scripts/lib/kernel/kernel.h"

/* A guest has every module that is not the kernel's own here, as NAME.ko. */
#define STAGE_DIR "/modules"

/* Lists are NULL-terminated, or NULL. */
struct stage_request {
	const char *const *user_files; /* .ko files; they shadow all others of the same name */
	const char *const *lab_files; /* modlab's own .ko files; they shadow the kernel's */

	/* The kernel's own modules, by name or alias; built-in ones are ignored. */
	const char *const *kernel_names;
};

/*
 * Adds the modules, uncompressed, with all that they depend on and the indexes that kmod's depmod
 * makes of them. @present is NULL, or holds the result of the same request without its user_files:
 * that is in the guest, and not added again. The same request gives the same files, quickly.
 */
[[nodiscard]] bool staging_add_modules(const struct kernel *kernel,
				       const struct stage_request *request,
				       const struct fileset *present, struct fileset *files,
				       GError **error);

/* Appends to @paths, as new strings, what a guest with @files must load for the modules @names. */
[[nodiscard]] bool staging_load_order(const struct kernel *kernel, const struct fileset *files,
				      const char *const *names, GPtrArray *paths, GError **error);

#endif
