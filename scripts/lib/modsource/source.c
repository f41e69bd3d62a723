// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modsource/source.h"

#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/modsource/path.h"
#include "scripts/lib/modsource/reference.h"

static constexpr unsigned int MAX_DEPTH = 32;

/* With these functions of make, a makefile can find out the name of its own folder. */
#define USES_FOLDER_NAME "\\b(notdir|basename|lastword)\\b"

/* A single .c file gets the headers beside it, a name that Kbuild accepts, and a Kbuild file. */
static bool add_single_file(struct module_source *source, GError **error)
{
	g_autofree char *name = g_path_get_basename(source->path);
	int length = (int)(strlen(name) - strlen(".c"));
	g_autofree char *kbuild = NULL;

	if (!g_file_test(source->path, G_FILE_TEST_IS_REGULAR) ||
	    (source->confined && !modsource_path_is_allowed(source->path, source->dir)))
		return fail(
			error, STATUS_USAGE,
			"%s is not a regular file, or is a link that leaves its folder\nName the file itself.",
			source->path);
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_')[length] = '.';
	kbuild = g_strdup_printf("obj-m := %.*s.o\nccflags-y := -I$(src)\n", length, name);
	modsource_add_text(source, "Kbuild", kbuild);
	if (!modsource_add_file_as(source, name, source->path, error))
		return false;
	return modsource_add_folder(source, ".", ".h", 0, error);
}

static bool add_whole_folder(struct module_source *source, GError **error)
{
	const char *makefile;

	if (!modsource_add_folder(source, ".", "", MAX_DEPTH, error))
		return false;
	/* Kbuild reads only "Makefile". On a disk that ignores case, "makefile" works as well. */
	makefile = modsource_text(source, "makefile");
	if (makefile && !modsource_text(source, "Makefile"))
		modsource_add_text(source, "Makefile", makefile);
	return true;
}

static bool add_modlab_headers(struct module_source *source, GError **error)
{
	g_autofree char *dir = fs_data_path("modules/include");
	g_autoptr(GPtrArray) names = fs_list_tree(dir, NULL);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *name = g_build_filename("../include", names->pdata[i], NULL);
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

		if (!modsource_text(source, name) &&
		    !modsource_add_file_as(source, name, path, error))
			return false;
	}
	return true;
}

static int compare_names(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

static void free_file(void *data)
{
	struct source_file *file = data;

	g_free(file->data);
	g_free(file);
}

struct module_source *modsource_read(const char *path, bool confined, GError **error)
{
	g_autoptr(module_source) source = g_new0(struct module_source, 1);
	bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
	g_autofree char *dir = is_folder ? g_strdup(path) : g_path_get_dirname(path);

	source->path = g_strdup(path);
	source->confined = confined;
	source->files = g_tree_new_full(compare_names, NULL, g_free, free_file);
	source->dir = realpath(dir, NULL);
	if (!source->dir) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
		return NULL;
	}
	/* The copy keeps the original's path, except for characters that Kbuild cannot handle. */
	source->place = g_strcanon(g_build_filename(MODULE_TREE, source->dir, NULL),
				   G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-", '_');
	if (!(is_folder ? add_whole_folder(source, error) : add_single_file(source, error)))
		return NULL;
	if (!modsource_reference_follow(source, error))
		return NULL;
	return add_modlab_headers(source, error) ? g_steal_pointer(&source) : NULL;
}

void modsource_free(struct module_source *source)
{
	if (!source)
		return;
	g_free(source->path);
	g_free(source->dir);
	g_free(source->place);
	g_tree_unref(source->files);
	args_clear(&source->left_out);
	g_free(source);
}

char *modsource_makefiles(const struct module_source *source)
{
	g_autoptr(GString) all = g_string_new(NULL);

	for_each_file(file, source)
		if (modsource_path_is_makefile(file->name))
			g_string_append_printf(all, "%s\n", file->data);
	return modsource_reference_plain_text(all->str);
}

static void set_text(struct source_file *file, char *text)
{
	g_free(file->data);
	file->data = text;
	file->size = strlen(text);
}

void modsource_edit_makefiles(struct module_source *source, const char *pattern,
			      const char *replacement)
{
	for_each_file(file, source)
		if (modsource_path_is_makefile(file->name))
			set_text(file, regex_replace(pattern, file->data, replacement));
}

void modsource_extend_kbuild(struct module_source *source, const char *text)
{
	for_each_file(file, source)
		if (regex_matches("(\\A|/)(Kbuild|Makefile)\\z", file->name))
			set_text(file, g_strconcat(file->data, text, NULL));
}

void modsource_add_to_key(const struct module_source *source, GChecksum *key)
{
	g_autofree char *makefiles = modsource_makefiles(source);

	if (regex_matches(USES_FOLDER_NAME, makefiles))
		key_add(key, "%s", source->dir);
	key_add_strings(key, source->left_out.words);
	for_each_file(file, source) {
		key_add(key, "%s %d", file->name, file->executable);
		key_add_data(key, file->data, file->size);
	}
}
