/* SPDX-License-Identifier: GPL-2.0 */
/* What the ways of coming by a kernel share. Each fills in a struct kernel that kernel.c made. */
#ifndef MODLAB_KERNEL_PRIVATE_H
#define MODLAB_KERNEL_PRIVATE_H

#include "scripts/kernel/kernel.h"

struct kernel_private {
	GHashTable *config; /* unquoted, and without the options that are off */
	GPtrArray *held; /* the cache entries in which the kernel's files lie */
};

/* Takes over @entry and returns its path, or NULL if @entry is NULL. */
const char *kernel_hold(struct kernel *kernel, struct cache_entry *entry);

/* The formatted path if there is such a file or folder, else NULL. */
char *existing_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* @series is "6.1", or NULL for the newest. */
bool distro_open(struct kernel *kernel, const struct kernel_request *request, const char *series,
		 GError **error);

bool build_lab(struct kernel *kernel, const struct kernel_request *request, const char *series,
	       GError **error);
bool build_tarball(struct kernel *kernel, const struct kernel_request *request, const char *path,
		   GError **error);
bool build_tree(struct kernel *kernel, const struct kernel_request *request, const char *path,
		GError **error);

#endif
