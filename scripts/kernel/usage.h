/* SPDX-License-Identifier: GPL-2.0 */
/* How much room the cache takes, and keeping that under a limit. */
#ifndef MODLAB_KERNEL_USAGE_H
#define MODLAB_KERNEL_USAGE_H

#include "scripts/base/error.h"

/* $MODLAB_CACHE_LIMIT overrides this limit. */
#define USAGE_DEFAULT_LIMIT "20G"

struct usage_entry {
	char *kind;
	char *name;
	char *label; /* a description for people, or else the entry's name */
	guint64 bytes;
	gint64 last_used;
};

/* All entries of the cache, of every kind, the longest unused first. */
GPtrArray *usage_list(void);

/* Gives the cache's size limit in bytes. */
[[nodiscard]] bool usage_limit(guint64 *limit, GError **error);

/* Evicts unused entries until at most @limit bytes remain: snapshots first, then the oldest. */
[[nodiscard]] bool usage_trim(guint64 limit, guint64 *freed, guint64 *left, GError **error);

/* Trims the cache to its limit, but only every few minutes, or after usage_has_grown(). */
[[nodiscard]] bool usage_keep_to_limit(GError **error);
void usage_has_grown(void);

/* Labels the entry that lies in @dir. */
[[nodiscard]] bool usage_label(const char *dir, const char *label, GError **error);
bool usage_is_labelled(const char *dir);

#endif
