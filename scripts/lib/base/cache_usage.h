/* SPDX-License-Identifier: GPL-2.0 */
/* How much room the cache takes, and keeping that under a limit. */
#ifndef MODLAB_BASE_CACHE_USAGE_H
#define MODLAB_BASE_CACHE_USAGE_H

#include "scripts/lib/base/error.h"

/* $MODLAB_CACHE_LIMIT overrides this limit. */
#define USAGE_DEFAULT_LIMIT "20G"

struct usage_entry {
	char *kind;
	char *name;
	char *label; /* a description for people, or else the entry's name */
	guint64 bytes;
	gint64 last_used;
};

/* Returns a struct usage_entry for each entry. The least recently used one comes first. */
GPtrArray *cache_usage_list(void);

/* Gives the cache's size limit in bytes. */
[[nodiscard]] bool cache_usage_limit(guint64 *limit, GError **error);

/*
 * Evicts entries that nobody holds, until at most @limit bytes remain. It evicts snapshots first,
 * and then the other entries, starting with the least recently used one.
 */
[[nodiscard]] bool cache_usage_trim(guint64 limit, guint64 *freed, guint64 *left, GError **error);

/* Trims the cache to its limit: at most every few minutes, or after cache_usage_has_grown(). */
[[nodiscard]] bool cache_usage_keep_to_limit(GError **error);
void cache_usage_has_grown(void);

/* Sets the description that `modlab kernel list` shows for the entry in @dir. */
[[nodiscard]] bool cache_usage_label(const char *dir, const char *label, GError **error);
bool cache_usage_is_labelled(const char *dir);

#endif
