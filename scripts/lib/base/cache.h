/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cache: disposable folders named KIND/NAME under $XDG_CACHE_HOME/modlab, shared by all
 * threads and processes. An entry that someone holds is never evicted, and a holder may be killed
 * at any moment without harm.
 */
#ifndef MODLAB_BASE_CACHE_H
#define MODLAB_BASE_CACHE_H

#include "scripts/lib/base/error.h"

struct cache_entry {
	char *path;
	int lock_fd;
};

/* Kbuild cannot work below a path with any of these. */
#define BAD_FOR_KBUILD " \t\n,:;%#$=&|<>()[]*?\\'\"`"

/* Lies in /var/tmp if its usual path is BAD_FOR_KBUILD. */
const char *cache_root(void);

/* Fills the empty folder @dir, which is the entry's final place. */
typedef bool (*cache_fill_fn)(const char *dir, void *data, GError **error);

/*
 * Holds an entry that does not change once filled. @fill runs, in one caller only, if the entry
 * is missing, half made, or damaged: one of the files that @fill left nearest to the top has
 * changed or gone. With a NULL @fill, such an entry gives NULL and no error.
 */
[[nodiscard]] struct cache_entry *cache_get(const char *kind, const char *name, cache_fill_fn fill,
					    void *data, GError **error);

/* Holds a folder that is kept between uses and changed in place, waiting for its last holder. */
[[nodiscard]] struct cache_entry *cache_workspace(const char *kind, const char *name,
						  GError **error);

/* Lets others have a workspace, while it stays safe from eviction. */
void cache_share(struct cache_entry *workspace);

/* Makes the next cache_get() fill this entry afresh. */
void cache_discard(struct cache_entry *entry);

/* The folder of the entry in which @path lies; NULL if it lies in none. */
char *cache_entry_dir(const char *path);

/*
 * Checks every file of the entry in which @path lies, if there is one. It must have come from
 * cache_get(). A damaged entry is discarded, and the error is STATUS_UNTESTABLE.
 */
[[nodiscard]] bool cache_verify(const char *path, GError **error);

void cache_release(struct cache_entry *entry);

typedef struct cache_entry cache_entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cache_entry, cache_release)

/* When an entry was last held, in seconds since the epoch; 0 if that is not known. */
gint64 cache_last_used(const char *kind, const char *name);

struct cache_item {
	char *name;
	gint64 last_used;
};

/* A struct cache_item for each entry of @kind, whole or not, the last used first. */
GArray *cache_list(const char *kind);

/* Removes an entry. Returns false, with no error, if someone holds it. */
[[nodiscard]] bool cache_evict(const char *kind, const char *name, GError **error);

/* Evicts the entries of @kind that were used longest ago, until only @keep are left. */
void cache_keep_newest(const char *kind, unsigned int keep);

#endif
