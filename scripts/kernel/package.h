/* SPDX-License-Identifier: GPL-2.0 */
/* The newest packaged kernel or kernel source of a series, unpacked into the cache. */
#ifndef MODLAB_KERNEL_PACKAGE_H
#define MODLAB_KERNEL_PACKAGE_H

#include "scripts/kernel/apt.h"

struct package_kind {
	const char *cache_kind;
	const char *noun; /* for messages */
	unsigned int revision; /* to be raised when finish() changes */

	/* The version in @name if that is a package of this kind, else NULL. */
	char *(*version_of)(const struct apt *apt, const char *name);

	/* Adds to @packages what else the first one needs. Optional, as is the next. */
	void (*add_companions)(const struct apt *apt, const char *version, GPtrArray *packages);

	/* Readies the unpacked files. */
	bool (*finish)(const char *dir, GError **error);
};

struct package_request {
	const struct package_kind *kind;
	const struct arch *arch;
	const char *series; /* "6.1", or NULL for any */
	bool cached_only;
};

/*
 * Runs apt only if the host's package lists have changed since the last time. If a newer package
 * cannot be had then, the cached one serves.
 */
struct cache_entry *package_get(const struct package_request *request, GError **error);

#endif
