/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers shared by the code that gets kernels from packages, source trees and build folders. */
#ifndef MODLAB_KERNEL_PRIVATE_H
#define MODLAB_KERNEL_PRIVATE_H

#include "scripts/lib/kernel/kernel.h"

/* The file in Debian's headers that tells Kbuild which compiler to use. */
#define DEBIAN_VARIABLES ".kernelvariables"

struct kernel_private {
	GHashTable *config; /* the options that are set, with unquoted values */
	GPtrArray *held; /* the cache entries in which the kernel's files lie */
	char *headers_id; /* NULL if the kernel's id also identifies the headers */
	char *unreadable_image; /* the image's path if the user cannot read it, or NULL */
	bool is_running; /* this is the kernel that the host runs */
};

/* Keeps @entry until @kernel is closed. Returns the entry's path, or NULL if @entry is NULL. */
const char *kernel_hold(struct kernel *kernel, struct cache_entry *entry);

/* Reads config_path, once, and takes the kernel's architecture from it. */
[[nodiscard]] bool kernel_load_config(struct kernel *kernel, GError **error);

/* Formats a path, and returns it if that file or folder exists. Otherwise returns NULL. */
char *kernel_existing_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

bool kernel_is_for(const struct kernel *kernel, const struct arch *arch);

/* Opens a packaged kernel. @series is "6.1", "latest", or NULL for the newest in the host's apt. */
[[nodiscard]] bool kernel_distro_open(struct kernel *kernel, const struct kernel_request *request,
				      const char *series, GError **error);

/* A struct package_offer for each series that has a packaged kernel for @arch. */
[[nodiscard]] GPtrArray *kernel_distro_offers(const struct arch *arch, GError **error);

/* These build a kernel from source. Each @path must be a result of realpath(). */
[[nodiscard]] bool kernel_build_lab(struct kernel *kernel, const struct kernel_request *request,
				    const char *series, GError **error);
[[nodiscard]] bool kernel_build_tarball(struct kernel *kernel, const struct kernel_request *request,
					const char *path, GError **error);
[[nodiscard]] bool kernel_build_tree(struct kernel *kernel, const struct kernel_request *request,
				     const char *path, GError **error);

/* These open a kernel that is built already. @release may be NULL if @root has one release. */
[[nodiscard]] bool kernel_prebuilt_open_root(struct kernel *kernel, const char *root,
					     const char *release, GError **error);
[[nodiscard]] bool kernel_prebuilt_open_output(struct kernel *kernel, const char *dir,
					       GError **error);

/* Returns the lib/modules folder of @root, or NULL if it has none. */
char *kernel_prebuilt_modules_home(const char *root);

/*
 * Creates in the cache the parts that the user's kernel lacks: an unpacked vmlinux, a
 * configuration, module indexes, and headers that work although their folder was moved. Absolute
 * paths in the headers are looked up below @root.
 */
[[nodiscard]] bool kernel_adopt(struct kernel *kernel, const char *root, GError **error);

/* Returns the text of the Makefile for a build folder whose source is in @source_dir. */
char *kernel_output_makefile(const char *source_dir);

/* Runs depmod on @base/lib/modules/@release. */
[[nodiscard]] bool kernel_index_modules(const char *base, const char *release, GError **error);

#endif
