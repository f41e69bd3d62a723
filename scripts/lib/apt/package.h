/* SPDX-License-Identifier: GPL-2.0 */
/* The newest versions of the distribution's packages, unpacked into the cache. */
#ifndef MODLAB_APT_PACKAGE_H
#define MODLAB_APT_PACKAGE_H

#include "scripts/lib/apt/apt.h"

#define PACKAGE_LATEST "latest"

struct package_request {
	const char *cache_kind;
	const char *noun; /* what messages call the thing, such as "kernel source" */
	/*
	 * Raise this when fill() changes. If it is 0, a new version of any chosen package makes a
	 * new entry; otherwise only the first package's version counts.
	 */
	unsigned int revision;
	const struct arch *arch;
	const char *const *words; /* NULL-terminated: all inputs of choose() */
	bool cached_only;
	bool in_any_suite; /* search other Debian suites if the host's sources lack the package */

	/*
	 * Adds struct apt_package pointers to @packages. The entry is named after the first
	 * package. If @apt lacks the requested packages, this adds nothing and succeeds.
	 */
	bool (*choose)(const struct package_request *request, struct apt *apt, GPtrArray *packages,
		       GError **error);

	/* Fills the entry @dir. Without this function, the chosen packages are unpacked there. */
	bool (*fill)(const struct package_request *request, struct apt *apt,
		     const GPtrArray *packages, const char *dir, GError **error);

	/*
	 * Returns the kernel version in the package name "linux-...", or NULL if the package is of
	 * the wrong kind. If this function is set, words[0] is a series, PACKAGE_LATEST or NULL.
	 */
	const char *(*version_of)(const struct apt *apt, const char *name);
};

/*
 * Runs apt only if the host's package lists have changed since the same request was last made. If
 * apt then cannot fetch a newer package, the cached package is used.
 */
[[nodiscard]] struct cache_entry *apt_package_get(const struct package_request *request,
						  GError **error);

/* Unpacks the packages with the NULL-terminated @names and their libraries into one folder. */
[[nodiscard]] struct cache_entry *apt_package_programs(const struct arch *arch,
						       const char *const *names, GError **error);

/* For choose(): adds the newest package of the request's series, according to version_of(). */
[[nodiscard]] bool apt_package_add_newest(const struct package_request *request, struct apt *apt,
					  GPtrArray *packages, GError **error);

/* For choose(): adds those of the NULL-terminated @names that @apt has. */
[[nodiscard]] bool apt_package_add_named(struct apt *apt, const char *const *names,
					 GPtrArray *packages, GError **error);

/* For choose(): adds the direct and indirect dependencies of @packages that match @pattern. */
[[nodiscard]] bool apt_package_add_dependencies(struct apt *apt, const char *pattern,
						GPtrArray *packages, GError **error);

struct package_offer {
	char *series;
	char *version; /* of the package that apt_package_get() would take for the series */
	const struct apt_suite *suite; /* NULL for the host's own sources */
};

/* Lists the series that @request can get, oldest first. @request must have version_of(). */
[[nodiscard]] GPtrArray *apt_package_offers(const struct package_request *request, GError **error);

#endif
