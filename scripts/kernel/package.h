/* SPDX-License-Identifier: GPL-2.0 */
/* The newest versions of the distribution's packages, unpacked into the cache. */
#ifndef MODLAB_KERNEL_PACKAGE_H
#define MODLAB_KERNEL_PACKAGE_H

#include "scripts/kernel/apt.h"

struct package_request {
	const char *cache_kind;
	const char *noun; /* for messages */
	unsigned int revision; /* of finish(), if the first package settles the rest; else 0 */
	const struct arch *arch;
	const char *const *words; /* for choose(): NULL-terminated, and all that it goes by */
	bool cached_only;

	/* Adds struct apt_package pointers to @packages. The entry is named after the first. */
	bool (*choose)(const struct package_request *request, struct apt *apt, GPtrArray *packages,
		       GError **error);

	/* Readies the unpacked files. Optional. */
	bool (*finish)(const char *dir, GError **error);
};

/*
 * Runs apt only if the host's package lists have changed since the last time. If a newer package
 * cannot be had then, the cached one serves.
 */
struct cache_entry *package_get(const struct package_request *request, GError **error);

/* The packages with the NULL-terminated @names and the libraries that they need, as one root. */
struct cache_entry *package_programs(const struct arch *arch, const char *const *names,
				     GError **error);

/*
 * For choose(): adds the newest package named "linux-..." in the series that is the request's
 * first word, if it has one. @version_of gives the version in a name, or NULL to pass it over.
 */
bool package_add_newest(const struct package_request *request, struct apt *apt,
			const char *(*version_of)(const struct apt *apt, const char *name),
			GPtrArray *packages, GError **error);

/* For choose(): adds what @packages depend on, directly or not, as far as @pattern matches it. */
bool package_add_dependencies(struct apt *apt, const char *pattern, GPtrArray *packages,
			      GError **error);

#endif
