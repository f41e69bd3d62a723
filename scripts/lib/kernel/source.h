/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel sources that come as tarballs. */
#ifndef MODLAB_KERNEL_SOURCE_H
#define MODLAB_KERNEL_SOURCE_H

#include "scripts/lib/base/cache.h"

/*
 * Fetches the newest source package of @series, or of any series if that is NULL. The tarball's
 * path is stored in @tarball, and is valid while the entry is held.
 */
[[nodiscard]] struct cache_entry *kernel_source_package(const char *series, bool cached_only,
							char **tarball, GError **error);

/* Returns a struct package_offer for each series that has a source package. */
[[nodiscard]] GPtrArray *kernel_source_offers(GError **error);

/* The folder in an entry of kernel_source_unpack() that holds the tree. */
#define SOURCE_DIR "linux"

/* Unpacks @tarball, an absolute path, as the entry @name. With @cached_only, only looks it up. */
[[nodiscard]] struct cache_entry *kernel_source_unpack(const char *tarball, const char *name,
						       bool cached_only, GError **error);

#endif
