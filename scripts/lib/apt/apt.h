/* SPDX-License-Identifier: GPL-2.0 */
/* Listing and downloading the distribution's packages, without root. */
#ifndef MODLAB_APT_APT_H
#define MODLAB_APT_APT_H

#include "scripts/lib/apt/suite.h"
#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/base/cache.h"

struct apt_package {
	char *name;
	char *version;
	char **depends; /* package names; for "a | b", only the first one */
	guint64 size;
};

struct apt {
	const struct arch *arch;
	const struct apt_suite *suite; /* NULL for the host's own sources */
	char *trouble; /* why some lists could not be fetched, or NULL */
	GHashTable *packages; /* the packages that apt_search() has found, by name */
	struct args options; /* for every call of apt */
	struct cache_entry *lists; /* NULL when the host's own package lists are used */
};

bool apt_is_installed(void);

/* The folder of the host's package lists, which changes with each `apt update`. */
[[nodiscard]] char *apt_host_lists(GError **error);

/* Returns false until the first `apt update`, as in a new container. */
bool apt_host_has_lists(void);

/* Uses the host's package lists or, with @own_lists, fetches lists for @arch into the cache. */
[[nodiscard]] struct apt *apt_open(const struct arch *arch, bool own_lists, GError **error);

/* Fetches the lists of @suite from the host's mirror, and verifies their signatures. */
[[nodiscard]] struct apt *apt_open_suite(const struct arch *arch, const struct apt_suite *suite,
					 GError **error);

void apt_close(struct apt *apt);

typedef struct apt apt_index;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(apt_index, apt_close)

/* Adds the downloadable packages with names that match the regular expression @pattern. */
[[nodiscard]] bool apt_search(struct apt *apt, const char *pattern, GError **error);

/* Downloads an array of struct apt_package and unpacks them all into @dir. */
[[nodiscard]] bool apt_unpack(const struct apt *apt, const GPtrArray *packages, const char *dir,
			      GError **error);

/* Like apt_unpack(), for the NULL-terminated @names and everything that they depend on. */
[[nodiscard]] bool apt_unpack_with_dependencies(const struct apt *apt, const char *const *names,
						const char *dir, GError **error);

#endif
