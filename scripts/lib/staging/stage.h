/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the /lib/modules folder that a guest gets. This is called staging. */
#ifndef MODLAB_STAGING_STAGE_H
#define MODLAB_STAGING_STAGE_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fileset.h"
#include "scripts/lib/kernel/kernel.h"

/* In a guest, this folder holds the user's and modlab's modules, each as NAME.ko. */
#define STAGE_DIR "/modules"

/*
 * Each list ends with NULL, or is NULL. If two lists name the same module, the earlier list wins.
 */
struct stage_request {
	const char *const *user_files; /* the user's .ko files */
	const char *const *lab_files; /* modlab's own .ko files */
	const char *const *kernel_names; /* names or aliases of the kernel's own modules */
};

/*
 * Adds to @files the requested modules and their dependencies, uncompressed, and depmod's indexes.
 * Built-in modules are skipped. The result is cached. @present may be NULL, or else it holds the
 * result of the same request without user_files; files that are the same in @present are not added.
 */
[[nodiscard]] bool staging_add_modules(const struct kernel *kernel,
				       const struct stage_request *request,
				       const struct fileset *present, struct fileset *files,
				       GError **error);

/* Adds to @paths the guest paths of the modules @names, each after its dependencies' paths. */
[[nodiscard]] bool staging_load_order(const struct kernel *kernel, const struct fileset *files,
				      const char *const *names, struct args *paths, GError **error);

#endif
