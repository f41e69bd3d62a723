// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/cache_usage.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"

#define LABEL "label"

/* These files are in the cache's top folder. */
#define TRIMMED ".trimmed"
#define SIZES ".sizes"

#define TRIM_INTERVAL_S 300
#define BLOCK_SIZE 512

static guint64 measure(const char *dir)
{
	char *const roots[] = { (char *)dir, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	guint64 bytes = 0;
	FTSENT *node;

	while (tree && (node = fts_read(tree))) {
		const struct stat *info = node->fts_statp;

		if (node->fts_info == FTS_F)
			bytes += info->st_blocks * BLOCK_SIZE / MAX(info->st_nlink, 1);
		else if (node->fts_info == FTS_D || node->fts_info == FTS_SL)
			bytes += info->st_blocks * BLOCK_SIZE;
	}
	if (tree)
		fts_close(tree);
	return bytes;
}

/*
 * Measuring a source tree takes a second, so sizes are saved. A saved size is valid until the folder
 * changes, as it does when an entry is finished. A workspace's size is valid until its next use.
 */
static guint64 size_of(const char *dir, gint64 last_used, GKeyFile *before, GKeyFile *now)
{
	g_autofree char *manifest = g_build_filename(dir, ".manifest", NULL);
	g_autofree char *state = NULL;
	struct stat info;
	guint64 bytes;

	if (stat(dir, &info))
		return 0;
	state = g_strdup_printf("%lx.%lx.%lx.%lx", (long)info.st_ino, (long)info.st_ctim.tv_sec,
				info.st_ctim.tv_nsec, access(manifest, F_OK) ? (long)last_used : 0);
	bytes = g_key_file_get_uint64(before, "sizes", state, NULL) ?: measure(dir);
	g_key_file_set_uint64(now, "sizes", state, bytes);
	return bytes;
}

static void free_entry(void *data)
{
	struct usage_entry *entry = data;

	g_free(entry->kind);
	g_free(entry->name);
	g_free(entry->label);
	g_free(entry);
}

static void list_kind(const char *kind, GKeyFile *before, GKeyFile *now, GPtrArray *entries)
{
	g_autoptr(GArray) items = cache_list(kind);

	for (guint i = 0; i < items->len; i++) {
		const struct cache_item *item = &g_array_index(items, struct cache_item, i);
		g_autofree char *dir = g_build_filename(cache_root(), kind, item->name, NULL);
		g_autofree char *label = g_build_filename(dir, LABEL, NULL);
		struct usage_entry *entry = g_new0(struct usage_entry, 1);

		entry->kind = g_strdup(kind);
		entry->name = g_strdup(item->name);
		entry->last_used = item->last_used;
		entry->bytes = size_of(dir, item->last_used, before, now);
		if (!g_file_get_contents(label, &entry->label, NULL, NULL))
			entry->label = g_strdup(entry->name);
		g_ptr_array_add(entries, entry);
	}
}

static int compare_ages(const void *a, const void *b)
{
	const struct usage_entry *const *first = a, *const *second = b;

	return ((*first)->last_used > (*second)->last_used) -
	       ((*first)->last_used < (*second)->last_used);
}

GPtrArray *cache_usage_list(void)
{
	g_autofree char *sizes = g_build_filename(cache_root(), SIZES, NULL);
	g_autoptr(GPtrArray) kinds = fs_list_dir(cache_root(), NULL);
	GPtrArray *entries = g_ptr_array_new_with_free_func(free_entry);
	g_autoptr(GKeyFile) before = g_key_file_new();
	g_autoptr(GKeyFile) now = g_key_file_new();

	g_key_file_load_from_file(before, sizes, G_KEY_FILE_NONE, NULL);
	for (guint i = 0; kinds && i < kinds->len; i++)
		list_kind(kinds->pdata[i], before, now, entries);
	g_key_file_save_to_file(now, sizes, NULL);
	g_ptr_array_sort(entries, compare_ages);
	return entries;
}

bool cache_usage_limit(guint64 *limit, GError **error)
{
	const char *text = g_getenv("MODLAB_CACHE_LIMIT");
	char *unit;
	double number;

	if (!text || !*text)
		text = USAGE_DEFAULT_LIMIT;
	number = g_ascii_strtod(text, &unit);
	if (!g_regex_match_simple("^\\d{1,9}(\\.\\d+)? ?[MG]B?$", text,
				  G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return fail(
			error, STATUS_USAGE,
			"MODLAB_CACHE_LIMIT is '%s'\nGive it a size with a unit, such as 500M or " USAGE_DEFAULT_LIMIT
			".",
			text);
	*limit = (guint64)(number * (strpbrk(unit, "Gg") ? 1e9 : 1e6));
	return true;
}

/* Snapshots are large and quick to make again, so they are evicted before any kernel build. */
static int compare_worth(const void *a, const void *b)
{
	const struct usage_entry *const *first = a, *const *second = b;

	return g_str_equal((*second)->kind, "snapshot") - g_str_equal((*first)->kind, "snapshot") ?:
		       compare_ages(a, b);
}

bool cache_usage_trim(guint64 limit, guint64 *freed, guint64 *left, GError **error)
{
	g_autoptr(GPtrArray) entries = cache_usage_list();
	GError *cause = NULL;

	g_ptr_array_sort(entries, compare_worth);
	*freed = *left = 0;
	for (guint i = 0; i < entries->len; i++)
		*left += ((struct usage_entry *)entries->pdata[i])->bytes;
	for (guint i = 0; i < entries->len && (*left > limit || !limit) && !cause; i++) {
		const struct usage_entry *entry = entries->pdata[i];

		if (cache_evict(entry->kind, entry->name, &cause)) {
			*freed += entry->bytes;
			*left -= entry->bytes;
		}
	}
	if (cause)
		g_propagate_error(error, cause);
	return !cause;
}

bool cache_usage_keep_to_limit(GError **error)
{
	g_autofree char *stamp = g_build_filename(cache_root(), TRIMMED, NULL);
	guint64 limit = 0, freed, left;
	struct stat info;

	if (!cache_usage_limit(&limit, error))
		return false;
	if (!stat(stamp, &info) && labs(time(NULL) - info.st_mtime) < TRIM_INTERVAL_S)
		return true;
	g_file_set_contents(stamp, "", 0, NULL);
	return cache_usage_trim(limit, &freed, &left, error);
}

void cache_usage_has_grown(void)
{
	g_autofree char *stamp = g_build_filename(cache_root(), TRIMMED, NULL);

	unlink(stamp);
}

bool cache_usage_label(const char *dir, const char *label, GError **error)
{
	g_autofree char *path = g_build_filename(dir, LABEL, NULL);

	return g_file_set_contents(path, label, -1, error);
}

bool cache_usage_is_labelled(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, LABEL, NULL);

	return !access(path, F_OK);
}
