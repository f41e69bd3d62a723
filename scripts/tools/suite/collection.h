/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a collection, which is a folder of kselftest programs, for the guest. */
#ifndef MODLAB_SUITE_COLLECTION_H
#define MODLAB_SUITE_COLLECTION_H

#include "scripts/tools/suite/catalog.h"

/* The folder of the kselftest framework, relative to the cache entry from kernel_tools(). */
#define KSELFTEST_SUBDIR "tools/testing/selftests"

/* Returns the folders of modlab's own collections, sorted. */
[[nodiscard]] GPtrArray *suite_collection_list_own(GError **error);

/*
 * Returns a cache entry with the statically linked programs of @dir. The collection's @name becomes
 * part of a path, so it must have no characters that are special to make.
 */
[[nodiscard]] struct cache_entry *suite_collection_build(const char *name, const char *dir,
							 const struct catalog_request *request,
							 GError **error);

#endif
