/* SPDX-License-Identifier: GPL-2.0 */
/* What the ways of coming by a kernel share. Each fills in a struct kernel that kernel.c made. */
#ifndef MODLAB_KERNEL_PRIVATE_H
#define MODLAB_KERNEL_PRIVATE_H

#include "scripts/kernel/kernel.h"

/* The file in Debian's headers that tells Kbuild which compiler to use. */
#define DEBIAN_VARIABLES ".kernelvariables"

struct kernel_private {
	GHashTable *config; /* unquoted, and without the options that are off */
	GPtrArray *held; /* the cache entries in which the kernel's files lie */
	char *headers_id; /* NULL if the headers change only when the kernel's id does */
	char *unreadable_image;
	bool is_running; /* it is the host's */
};

/* Takes over @entry and returns its path, or NULL if @entry is NULL. */
const char *kernel_hold(struct kernel *kernel, struct cache_entry *entry);

/* Reads config_path, once, and takes the kernel's architecture from it. */
[[nodiscard]] bool kernel_load_config(struct kernel *kernel, GError **error);

/* The formatted path if there is such a file or folder, else NULL. */
char *existing_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* spec.c. Picks one of the ways below by kernel->name. */
[[nodiscard]] bool spec_open(struct kernel *kernel, const struct kernel_request *request,
			     GError **error);

/* distro.c. @series is "6.1", "latest", or NULL for the newest that the host's sources have. */
[[nodiscard]] bool distro_open(struct kernel *kernel, const struct kernel_request *request,
			       const char *series, GError **error);

/* A struct package_offer for each series that has a packaged kernel for @arch. */
[[nodiscard]] GPtrArray *distro_offers(const struct arch *arch, GError **error);

/* build.c. Paths are real, in the sense of realpath(). */
[[nodiscard]] bool build_lab(struct kernel *kernel, const struct kernel_request *request,
			     const char *series, GError **error);
[[nodiscard]] bool build_tarball(struct kernel *kernel, const struct kernel_request *request,
				 const char *path, GError **error);
[[nodiscard]] bool build_tree(struct kernel *kernel, const struct kernel_request *request,
			      const char *path, GError **error);

/* prebuilt.c. @release may be NULL if @root holds just one. */
[[nodiscard]] bool prebuilt_open_root(struct kernel *kernel, const char *root, const char *release,
				      GError **error);
[[nodiscard]] bool prebuilt_open_output(struct kernel *kernel, const char *dir, GError **error);

/* Where @root keeps modules; NULL if it has no such folder. */
char *prebuilt_modules_home(const char *root);

/*
 * adopt.c. Makes up in the cache for what the user's files lack: an unpacked vmlinux, a
 * configuration, module indexes, and headers that work where they now lie. Absolute paths in the
 * headers are taken as lying in @root.
 */
[[nodiscard]] bool adopt_kernel(struct kernel *kernel, const char *root, GError **error);

/* A Makefile that builds in the folder that it lies in, with the Makefile in @source_dir. */
char *output_makefile(const char *source_dir);

/* Runs depmod on @base/lib/modules/@release. */
[[nodiscard]] bool index_modules(const char *base, const char *release, GError **error);

#endif
