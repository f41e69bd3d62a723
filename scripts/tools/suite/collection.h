/* SPDX-License-Identifier: GPL-2.0 */
/* Building a kselftest collection for the guest. */
#ifndef MODLAB_SUITE_COLLECTION_H
#define MODLAB_SUITE_COLLECTION_H

#include "scripts/lib/kernel/kernel.h"

/* Where the kselftest framework lies in kernel_tools(). */
#define KSELFTEST_SUBDIR "tools/testing/selftests"

/* The folders of modlab's own collections, sorted. */
[[nodiscard]] GPtrArray *suite_collection_list_own(GError **error);

struct collection {
	const char *name; /* fit for a file name that make has to handle */
	const char *dir;
	const struct arch *arch;
	const struct kernel *kernel; /* lends its framework if none is packaged; or NULL */
	unsigned int jobs;
};

/* Holds a folder with the collection's static programs. */
[[nodiscard]] struct cache_entry *suite_collection_build(const struct collection *collection,
							 GError **error);

#endif
