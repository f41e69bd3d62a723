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

/* Kbuild cannot work in a folder whose path has one of these characters. */
#define BAD_FOR_KBUILD " \t\n,:;%#$=&|<>()[]*?\\'\"`"

/* Returns the cache's folder. It is in /var/tmp if the usual path has a BAD_FOR_KBUILD character. */
const char *cache_root(void);

/* Fills the empty folder @dir, which is the entry's final place. */
typedef bool (*cache_fill_fn)(const char *dir, void *data, GError **error);

/*
 * Holds an entry, which never changes after it is filled. If the entry is missing, incomplete or
 * damaged, exactly one caller runs @fill; with a NULL @fill, this returns NULL and sets no error.
 * To be quick, the test for damage looks only at the files nearest to the entry's top folder.
 */
[[nodiscard]] struct cache_entry *cache_get(const char *kind, const char *name, cache_fill_fn fill,
					    void *data, GError **error);

/* Holds a workspace: an entry that is changed in place. Waits until nobody else is using it. */
[[nodiscard]] struct cache_entry *cache_workspace(const char *kind, const char *name,
						  GError **error);

/* Lets others use a workspace. It is still protected from eviction until it is released. */
void cache_share(struct cache_entry *workspace);

/* Makes the next cache_get() fill this entry again. */
void cache_discard(struct cache_entry *entry);

/* Returns the folder of the entry that contains @path, or NULL if no entry does. */
char *cache_entry_dir(const char *path);

/*
 * If @path is inside an entry that cache_get() made, checks every file of that entry. A damaged
 * entry is discarded, and the error is STATUS_UNTESTABLE.
 */
[[nodiscard]] bool cache_verify(const char *path, GError **error);

void cache_release(struct cache_entry *entry);

typedef struct cache_entry cache_entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cache_entry, cache_release)

/* Returns when an entry was last held, in seconds since the epoch, or 0 if that is not known. */
gint64 cache_last_used(const char *kind, const char *name);

struct cache_item {
	char *name;
	gint64 last_used;
};

/* Lists the entries of @kind, including incomplete ones. The most recently used comes first. */
GArray *cache_list(const char *kind);

/* Removes an entry. Returns false, with no error, if someone holds it. */
[[nodiscard]] bool cache_evict(const char *kind, const char *name, GError **error);

/* Evicts the entries of @kind that were used longest ago, until only @keep are left. */
void cache_keep_newest(const char *kind, unsigned int keep);

#endif
