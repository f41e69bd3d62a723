// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/folder.h"

#include <string.h>

#include "scripts/lib/base/fileset.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/modbuild/module.h"

static bool is_named(const char *file, const char *const *names)
{
	g_autofree char *top = g_strndup(file, strcspn(file, "/"));

	return g_str_has_suffix(top, ".h") || g_strv_contains(names, top) ||
	       g_strv_contains(names, file);
}

static struct fileset *choose_sources(GTree *files, const char *const *names)
{
	struct fileset *chosen = fileset_new();

	for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
		g_autofree char *path = g_strconcat("/", g_tree_node_key(node), NULL);

		if (is_named(g_tree_node_key(node), names))
			fileset_add_data(chosen, path, 0644, g_tree_node_value(node), -1);
	}
	return chosen;
}

bool lesson_write_file(const char *dir, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);

	if (!fs_make_dir(parent, error))
		return false;
	return g_file_set_contents(path, text, -1, error);
}

static bool write_file(const struct fileset_file *file, const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, file->path, NULL);
	g_autofree char *text = NULL;

	if (file->source)
		return fs_copy_file(file->source, path, error);
	text = g_strndup(g_bytes_get_data(file->data, NULL) ?: "", g_bytes_get_size(file->data));
	return lesson_write_file(dir, file->path, text, error);
}

static bool fill_folder(const char *dir, void *data, GError **error)
{
	const struct fileset *chosen = data;

	for (guint i = 0; i < chosen->files->len; i++)
		if (!write_file(chosen->files->pdata[i], dir, error))
			return false;
	return true;
}

static struct cache_entry *make_folder(struct fileset *chosen, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	fileset_add_to_key(chosen, key);
	name = key_finish(key);
	return cache_get("lesson", name, fill_folder, chosen, error);
}

static struct module_build *build_lesson_file(const struct kernel *target, GTree *files,
					      const char *source, GError **error)
{
	g_autoptr(fileset) chosen = choose_sources(files, ARGV(source));
	g_autoptr(cache_entry) folder = make_folder(chosen, error);
	g_autofree char *path = folder ? g_build_filename(folder->path, source, NULL) : NULL;

	return path ? modbuild_module(target, path, NULL, error) : NULL;
}

static bool add_module(const struct kernel_request *request, GTree *files, const char *name,
		       struct fileset *chosen, GError **error)
{
	g_autofree char *source = g_strdup_printf("%.*s.c", (int)strlen(name) - 3, name);
	g_autofree char *path = g_strconcat("/", name, NULL);
	g_autoptr(kernel) target = kernel_open(request, error);
	g_autoptr(built_modules) build = NULL;

	if (target && g_tree_lookup(files, source))
		build = build_lesson_file(target, files, source, error);
	else if (target)
		build = modbuild_lab_set(target, "demo", error);
	if (!build)
		return false;
	for (guint i = 0; i < build->files->len; i++) {
		if (g_str_has_suffix(build->files->pdata[i], path)) {
			fileset_add_file(chosen, path, 0644, build->files->pdata[i]);
			fileset_hold(chosen, g_steal_pointer(&build->entry));
			return true;
		}
	}
	return fail(error, STATUS_USAGE,
		    "%s is not a demo module, and the lesson has no file %s above this step", name,
		    source);
}

/* The fragment keeps its file name, because that name selects the workspace of a kernel build. */
char *lesson_step_fragment_path(const struct kernel_request *request,
				const struct kernel_fragment *fragment)
{
	g_autofree char *name = g_path_get_basename(fragment->path);

	return g_strdup_printf(".fragments/%td/%s", fragment - request->fragments, name);
}

struct cache_entry *lesson_step_folder(const struct kernel_request *request, GTree *files,
				       const struct args *names, GError **error)
{
	const char *const *words = names->words ?: ARGV();
	g_autoptr(fileset) chosen = choose_sources(files, words);

	for_each_fragment(fragment, request->fragments) {
		g_autofree char *name = lesson_step_fragment_path(request, fragment);
		g_autofree char *path = g_strconcat("/", name, NULL);

		fileset_add_data(chosen, path, 0644, fragment->text, -1);
	}
	for (const char *const *name = words; *name; name++)
		if (g_str_has_suffix(*name, ".ko") &&
		    !add_module(request, files, *name, chosen, error))
			return NULL;
	return make_folder(chosen, error);
}
