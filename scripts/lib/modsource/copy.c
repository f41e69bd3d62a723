// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modsource/copy.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"

/* This file lists the checksum and path of each file that the last finished build used. */
#define LAYOUT_FILE "layout"

/* Returns the path of @name relative to the workspace, or @name itself if it is absolute. */
static char *path_in_copy(const struct module_source *source, const char *name)
{
	return g_path_is_absolute(name) ? g_strdup(name) :
					  g_build_filename(source->place, name, NULL);
}

static char *checksum_of(const struct source_file *file)
{
	return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)file->data, file->size);
}

static GHashTable *read_layout(const char *path)
{
	GHashTable *layout = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *text = NULL;
	size_t size = 0;

	g_file_get_contents(path, &text, &size, NULL);
	for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
		const char *space = strchrnul(text + at, ' ');

		g_hash_table_insert(layout, g_strdup(space + !!*space),
				    g_strndup(text + at, space - (text + at)));
	}
	return layout;
}

/*
 * Whether make can be trusted to update the old copy. It would not notice a deleted file, a new
 * header that hides another one, or a new file that __has_include() looks for.
 */
static bool can_update(const struct module_source *source, GHashTable *layout)
{
	bool has_new = false, looks_for_files = false;
	guint kept = 0;

	for_each_file(file, source) {
		g_autofree char *path = path_in_copy(source, file->name);
		bool is_new = !g_hash_table_contains(layout, path);

		if (is_new && g_str_has_suffix(path, ".h"))
			return false;
		kept += !is_new;
		has_new |= is_new;
		looks_for_files |= !!strstr(file->data, "__has_include");
	}
	return kept && kept == g_hash_table_size(layout) && !(has_new && looks_for_files);
}

static bool has_content(const char *path, const struct source_file *file)
{
	g_autofree char *data = NULL;
	size_t size;

	return g_file_get_contents(path, &data, &size, NULL) && size == file->size &&
	       !memcmp(data, file->data, size) && file->executable == !access(path, X_OK);
}

/* A file keeps its date so that make sees the same files as outdated as it would in place. */
static bool write_file(const char *path, const struct source_file *file, bool keep_date,
		       GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);

	unlink(path);
	if (!fs_make_dir(parent, error))
		return false;
	if (!g_file_set_contents_full(path, file->data, (gssize)file->size,
				      G_FILE_SET_CONTENTS_NONE, file->executable ? 0755 : 0644,
				      error))
		return false;
	if (keep_date && file->modified.tv_sec && file->modified.tv_sec <= time(NULL))
		utimensat(AT_FDCWD, path, (struct timespec[]){ file->modified, file->modified }, 0);
	return true;
}

bool modsource_copy(const struct module_source *source, const char *dir, GError **error)
{
	g_autofree char *layout_path = g_build_filename(dir, LAYOUT_FILE, NULL);
	g_autofree char *tree = g_build_filename(dir, MODULE_TREE, NULL);
	g_autoptr(GHashTable) layout = read_layout(layout_path);
	bool is_fresh = !can_update(source, layout);

	if (is_fresh && !fs_remove_tree(tree, error))
		return false;
	unlink(layout_path);
	for_each_file(file, source) {
		g_autofree char *name = path_in_copy(source, file->name);
		g_autofree char *path = g_build_filename(dir, name, NULL);
		g_autofree char *checksum = NULL;
		bool is_edited;

		if (g_path_is_absolute(name) || has_content(path, file))
			continue;
		checksum = is_fresh ? NULL : checksum_of(file);
		is_edited = !is_fresh && g_strcmp0(checksum, g_hash_table_lookup(layout, name));
		if (!write_file(path, file, !is_edited, error))
			return false;
	}
	return true;
}

bool modsource_copy_mark_intact(const struct module_source *source, const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, LAYOUT_FILE, NULL);
	g_autoptr(GString) layout = g_string_new(NULL);

	for_each_file(file, source) {
		g_autofree char *name = path_in_copy(source, file->name);
		g_autofree char *checksum = checksum_of(file);

		g_string_append_printf(layout, "%s %s%c", checksum, name, '\0');
	}
	return g_file_set_contents(path, layout->str, (gssize)layout->len, error);
}

void modsource_copy_invalidate(const char *dir)
{
	g_autofree char *path = g_build_filename(dir, LAYOUT_FILE, NULL);

	unlink(path);
}
