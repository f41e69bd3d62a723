/* SPDX-License-Identifier: GPL-2.0 */
/* Building a kselftest collection for the guest. */
#ifndef MODLAB_SUITE_COLLECTION_H
#define MODLAB_SUITE_COLLECTION_H

#include "scripts/base/arch.h"
#include "scripts/base/cache.h"

/* Where the kselftest framework lies in kernel_tools(). */
#define KSELFTEST_SUBDIR "tools/testing/selftests"

/* The folders of modlab's own collections, sorted. */
GPtrArray *collection_list_own(GError **error);

/* Holds a folder with the static programs of the collection in @dir, and nothing else. */
struct cache_entry *collection_build(const char *dir, const struct arch *arch, unsigned int jobs,
				     GError **error);

#endif
