// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/fileset.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"

static void free_file(void *data)
{
	struct fileset_file *file = data;

	g_free(file->path);
	g_free(file->source);
	g_bytes_unref(file->data);
	g_free(file);
}

struct fileset *fileset_new(void)
{
	struct fileset *set = g_new(struct fileset, 1);

	set->files = g_ptr_array_new_with_free_func(free_file);
	set->held = g_ptr_array_new_with_free_func((GDestroyNotify)cache_release);
	return set;
}

void fileset_free(struct fileset *set)
{
	if (!set)
		return;
	g_ptr_array_unref(set->files);
	g_ptr_array_unref(set->held);
	g_free(set);
}

static void add(struct fileset *set, const char *path, mode_t mode, const char *source,
		GBytes *data)
{
	struct fileset_file *file = g_new(struct fileset_file, 1);

	file->path = g_canonicalize_filename(path, "/");
	file->mode = mode;
	file->source = g_strdup(source);
	file->data = data;
	g_ptr_array_add(set->files, file);
}

void fileset_add_file(struct fileset *set, const char *path, mode_t permissions, const char *source)
{
	add(set, path, S_IFREG | permissions, source, NULL);
}

void fileset_add_data(struct fileset *set, const char *path, mode_t permissions, const void *data,
		      gssize size)
{
	add(set, path, S_IFREG | permissions, NULL,
	    g_bytes_new(data, size < 0 ? strlen(data) : (size_t)size));
}

void fileset_add_link(struct fileset *set, const char *path, const char *target)
{
	add(set, path, S_IFLNK | 0777, NULL, g_bytes_new(target, strlen(target)));
}

bool fileset_add_tree(struct fileset *set, const char *path, const char *source, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_tree(source, error);

	if (!names)
		return false;
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *from = g_build_filename(source, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename(path, names->pdata[i], NULL);
		g_autofree char *target = g_file_read_link(from, NULL);
		struct stat info;

		if (target)
			fileset_add_link(set, to, target);
		else if (stat(from, &info))
			return fail_errno(error, STATUS_UNTESTABLE, "cannot read %s", from);
		else if (S_ISREG(info.st_mode))
			fileset_add_file(set, to, info.st_mode & 0777, from);
	}
	return true;
}

void fileset_add_all(struct fileset *set, const struct fileset *other)
{
	for (guint i = 0; i < other->files->len; i++) {
		const struct fileset_file *file = other->files->pdata[i];

		add(set, file->path, file->mode, file->source,
		    file->data ? g_bytes_ref(file->data) : NULL);
	}
}

void fileset_hold(struct fileset *set, struct cache_entry *entry)
{
	g_ptr_array_add(set->held, entry);
}

GBytes *fileset_content(const struct fileset_file *file, GError **error)
{
	g_autoptr(GMappedFile) mapped = NULL;

	if (!file->source)
		return g_bytes_ref(file->data);
	mapped = g_mapped_file_new(file->source, FALSE, error);
	return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

void fileset_add_to_key(const struct fileset *set, GChecksum *key)
{
	for (guint i = 0; i < set->files->len; i++) {
		const struct fileset_file *file = set->files->pdata[i];

		key_add(key, "%s %o", file->path, file->mode);
		if (file->source)
			key_add_stat(key, file->source);
		else
			key_add_data(key, g_bytes_get_data(file->data, NULL),
				     g_bytes_get_size(file->data));
	}
}
