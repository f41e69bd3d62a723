// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/differences.h"

#include "scripts/lib/base/key.h"
#include "scripts/lib/ko/ko.h"
#include "selftests/lib/needs.h"

/* Every loader has this message, unless the kernel was built without printk. */
#define ANY_LOADER "Invalid ELF header magic"

/* A bisection makes a new entry at each step. */
#define ENTRIES_KEPT 32

/* The answers are a string with a 'y' or an 'n' for each row. */
#define ANSWERS_FILE "answers"

static bool image_has(const struct ko *image, const char *text)
{
	return image->size && memmem(image->data, image->size, text, strlen(text));
}

static char *read_source(const struct kernel *kernel, const char *file)
{
	g_autofree char *path = NULL;
	char *text = NULL;

	if (!file || !kernel->source_dir)
		return NULL;
	path = g_build_filename(kernel->source_dir, file, NULL);
	return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static bool row_holds(const struct difference_row *row, const struct kernel *kernel,
		      const struct ko *image, const char *version)
{
	g_autofree char *source = read_source(kernel, row->file);

	if (source)
		return !!strstr(source, row->code) != row->inverted;
	if (row->message && image)
		return image_has(image, row->message) != row->inverted;
	return *row->releases && needs_version_has(version, row->releases);
}

static char *probe(const struct kernel *kernel)
{
	const char *path = kernel->vmlinux ?: kernel->image;
	g_autoptr(ko_file) image = path ? ko_open(path, NULL) : NULL;
	char *answers = g_malloc0(DIFFERENCE_COUNT + 1);
	g_autofree char *config = NULL;
	const char *version = NULL;

	if (image && !image_has(image, ANY_LOADER))
		g_clear_pointer(&image, ko_close);
	if (kernel->config_path && g_file_get_contents(kernel->config_path, &config, NULL, NULL))
		version = needs_config_version(config);
	for (size_t i = 0; i < DIFFERENCE_COUNT; i++) {
		bool holds =
			row_holds(&difference_rows[i], kernel, image, version ?: kernel->release);

		answers[i] = holds ? 'y' : 'n';
	}
	return answers;
}

static bool fill_entry(const char *dir, void *kernel, GError **error)
{
	g_autofree char *path = g_build_filename(dir, ANSWERS_FILE, NULL);
	g_autofree char *answers = probe(kernel);

	cache_keep_newest("differences", ENTRIES_KEPT);
	return g_file_set_contents(path, answers, -1, error);
}

static char *entry_name(const struct kernel *kernel)
{
	g_autoptr(GChecksum) key = key_new();

	key_add(key, "%s %s", kernel->id, kernel->source_dir ?: "");
	for (size_t i = 0; i < DIFFERENCE_COUNT; i++) {
		const struct difference_row *row = &difference_rows[i];

		key_add(key, "%s|%s|%s|%s|%s|%d", row->name, row->releases, row->file ?: "",
			row->code ?: "", row->message ?: "", row->inverted);
	}
	return key_finish(key);
}

/* The cache only saves time, so the kernel is probed again if it cannot be used. */
static char *find_answers(const struct kernel *kernel)
{
	g_autofree char *name = entry_name(kernel);
	g_autoptr(cache_entry)
		entry = cache_get("differences", name, fill_entry, (void *)kernel, NULL);
	g_autofree char *path = entry ? g_build_filename(entry->path, ANSWERS_FILE, NULL) : NULL;
	g_autofree char *answers = NULL;

	if (!path || !g_file_get_contents(path, &answers, NULL, NULL))
		return probe(kernel);
	return strlen(answers) == DIFFERENCE_COUNT ? g_steal_pointer(&answers) : probe(kernel);
}

bool kernel_has(const struct kernel *kernel, enum difference difference)
{
	static GHashTable *answers_by_id;
	static GMutex mutex;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
	char *answers;

	if (!answers_by_id)
		answers_by_id = g_hash_table_new(g_str_hash, g_str_equal);
	answers = g_hash_table_lookup(answers_by_id, kernel->id);
	if (!answers) {
		answers = find_answers(kernel);
		g_hash_table_insert(answers_by_id, g_strdup(kernel->id), answers);
	}
	return answers[difference] == 'y';
}

bool kernel_is_newer_than_known(const struct kernel *kernel)
{
	return differences_series_is_unknown(kernel->release);
}

char *kernel_newer_than_known_note(const struct kernel *kernel)
{
	if (!kernel_is_newer_than_known(kernel))
		return NULL;
	return g_strdup_printf(
		"Linux %s is newer than " NEWEST_KNOWN_SERIES
		", the newest series that modlab knows, so this answer may miss what has changed since.",
		kernel->release);
}
