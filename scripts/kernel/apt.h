/* SPDX-License-Identifier: GPL-2.0 */
/* Listing and downloading the distribution's packages, without root. */
#ifndef MODLAB_KERNEL_APT_H
#define MODLAB_KERNEL_APT_H

#include "scripts/base/arch.h"
#include "scripts/base/cache.h"

struct apt_package {
	char *name;
	char *version;
	char **depends; /* names; of alternatives, the first */
	guint64 size;
};

struct apt {
	const struct arch *arch;
	GHashTable *packages; /* by name: those that apt_search() has found */
	GPtrArray *options;
	struct cache_entry *lists; /* NULL when the host's are used */
};

bool apt_is_installed(void);

/* The folder of the host's package lists, which changes with each `apt update`. */
char *apt_host_lists(GError **error);

/* Uses the host's package lists or, with @own_lists, fetches lists for @arch into the cache. */
struct apt *apt_open(const struct arch *arch, bool own_lists, GError **error);
void apt_close(struct apt *apt);

typedef struct apt apt_index;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(apt_index, apt_close)

/* Adds the downloadable packages with names that match the regular expression @pattern. */
bool apt_search(struct apt *apt, const char *pattern, GError **error);

/* Downloads an array of struct apt_package and unpacks them all into @dir. */
bool apt_unpack(const struct apt *apt, const GPtrArray *packages, const char *dir, GError **error);

#endif
