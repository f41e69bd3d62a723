// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/module_copy.h"

#include <string.h>
#include <unistd.h>

#include "scripts/base/fs.h"

/* Stands for the layout of the last copy that was built to the end. */
#define LAYOUT_FILE "layout"

/* Whether each file of the last finished copy is still part of @source. */
static bool can_update(const struct module_source *source, const char *layout_path)
{
	g_autofree char *layout = NULL;
	size_t size;

	if (!g_file_get_contents(layout_path, &layout, &size, NULL))
		return false;
	for (const char *name = layout; name < layout + size; name += strlen(name) + 1)
		if (!g_tree_lookup(source->files, name))
			return false;
	return true;
}

static bool has_content(const char *path, const struct source_file *file)
{
	g_autofree char *data = NULL;
	size_t size;

	return g_file_get_contents(path, &data, &size, NULL) && size == file->size &&
	       !memcmp(data, file->data, size) && file->executable == !access(path, X_OK);
}

/* A changed makefile may no longer list a module, which must then not be taken for a result. */
static void remove_modules(const char *tree)
{
	g_autoptr(GPtrArray) names = fs_list_tree(tree, NULL);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(tree, names->pdata[i], NULL);

		if (g_str_has_suffix(path, ".ko"))
			unlink(path);
	}
}

bool module_source_copy(const struct module_source *source, const char *dir, GError **error)
{
	g_autofree char *layout = g_build_filename(dir, LAYOUT_FILE, NULL);
	g_autofree char *tree = g_build_filename(dir, "tree", NULL);
	bool only_c_changed = true;

	if (!can_update(source, layout) && !fs_remove_tree(tree, error))
		return false;
	unlink(layout);
	for_each_file(node, source) {
		const struct source_file *file = g_tree_node_value(node);
		g_autofree char *path = g_build_filename(dir, g_tree_node_key(node), NULL);
		g_autofree char *parent = g_path_get_dirname(path);

		if (has_content(path, file))
			continue;
		only_c_changed &= g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h");
		unlink(path);
		if (!fs_make_dir(parent, error) ||
		    !g_file_set_contents_full(path, file->data, (gssize)file->size,
					      G_FILE_SET_CONTENTS_NONE,
					      file->executable ? 0755 : 0644, error))
			return false;
	}
	if (!only_c_changed)
		remove_modules(tree);
	return true;
}

bool module_source_settle(const struct module_source *source, const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, LAYOUT_FILE, NULL);
	g_autoptr(GString) layout = g_string_new(NULL);

	for_each_file(node, source) {
		const char *name = g_tree_node_key(node);

		g_string_append_len(layout, name, (gssize)strlen(name) + 1);
	}
	return g_file_set_contents(path, layout->str, (gssize)layout->len, error);
}
