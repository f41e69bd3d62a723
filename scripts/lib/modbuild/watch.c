// SPDX-License-Identifier: GPL-2.0
/* A record is a digest on its first line, and then one path on each line. */
#include "scripts/lib/modbuild/watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modsource/path.h"

/* A new header is noticed down to this depth below an include folder. */
static constexpr unsigned int FOLDER_DEPTH = 3;
static constexpr unsigned int MAX_PATHS = 5000;

/* Matches an include folder in the compiler's command, or a file in its list of dependencies. */
#define USED_PATH "(?|\\s-(?:I|isystem|iquote|idirafter) ?[\"']?(/[^\\s\"']+)|^ +(/\\S+) \\\\$)"

/* A new file changes its folder's date. A missing path is recorded too, as it may appear later. */
static void add_path(GHashTable *paths, const char *path, unsigned int depth)
{
	g_autoptr(GPtrArray) names = NULL;

	if (!g_hash_table_add(paths, g_strdup(path)) || !depth)
		return;
	names = fs_list_dir(path, NULL);
	for (guint i = 0; names && i < names->len && g_hash_table_size(paths) < MAX_PATHS; i++) {
		const char *name = names->pdata[i];
		g_autofree char *child = g_build_filename(path, name, NULL);

		if (*name != '.' && g_file_test(child, G_FILE_TEST_IS_DIR))
			add_path(paths, child, depth - 1);
	}
}

static void add_used_paths(GHashTable *paths, const GRegex *used, const char *command_file)
{
	g_autofree char *real_cache = realpath(cache_root(), NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *text = fs_read_text(command_file, NULL);

	for (g_regex_match(used, text ?: "", 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *path = g_match_info_fetch(match, 1);

		if (!modsource_path_is_within(path, cache_root()) &&
		    !modsource_path_is_within(path, real_cache ?: cache_root()))
			add_path(paths, path, FOLDER_DEPTH);
	}
}

static char *digest_of(const char *paths)
{
	g_autoptr(GChecksum) key = key_new();

	text_for_each_line(path, paths)
		key_add_stat(key, path);
	return key_finish(key);
}

static bool changed_since(const char *paths, gint64 start)
{
	struct stat info;

	text_for_each_line(path, paths)
		if (!stat(path, &info) &&
		    info.st_ctim.tv_sec * G_USEC_PER_SEC + info.st_ctim.tv_nsec / 1000 > start)
			return true;
	return false;
}

char *modbuild_watch_record(const char *tree, const char *also, gint64 start)
{
	g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GRegex) used = regex_new(USED_PATH);
	g_autoptr(GPtrArray) names = fs_list_tree(tree, NULL);
	g_autofree void *list = NULL;
	g_autofree char *digest = NULL;
	g_autofree char *lines = NULL;

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(tree, names->pdata[i], NULL);

		if (g_str_has_suffix(path, ".o.cmd") && !g_str_has_suffix(path, ".mod.o.cmd"))
			add_used_paths(paths, used, path);
	}
	if (also)
		add_path(paths, also, 0);
	list = g_hash_table_get_keys_as_array(paths, NULL);
	lines = g_strjoinv("\n", list);
	digest = digest_of(lines);
	return g_strjoin("\n", changed_since(lines, start) ? "changed" : digest, lines, NULL);
}

bool modbuild_watch_is_current(const char *record)
{
	const char *paths = strchr(record, '\n');
	g_autofree char *digest = paths ? digest_of(paths + 1) : NULL;

	return digest && g_str_has_prefix(record, digest);
}
