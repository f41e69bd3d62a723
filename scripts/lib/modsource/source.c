// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modsource/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/modsource/path.h"
#include "scripts/lib/modsource/reference.h"

constexpr int MAX_FILES = 20000;
constexpr unsigned int MAX_MEGABYTES = 1024;
constexpr unsigned int MAX_DEPTH = 32;

/* Keeps an empty folder in the copy. */
#define PLACEHOLDER ".modlab-empty"

/* How a makefile finds the name of its own folder. */
#define USES_FOLDER_NAME "\\b(notdir|basename|lastword)\\b"

static void free_file(void *data)
{
	struct source_file *file = data;

	g_free(file->data);
	g_free(file);
}

static int compare_names(const void *a, const void *b, void *unused)
{
	return strcmp(a, b);
}

/* The one spelling of @name by which its file is kept. */
static char *plain_name(const struct module_source *source, const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, source->dir);

	if (g_path_is_absolute(name) && !modsource_path_is_within(path, source->dir))
		return g_steal_pointer(&path);
	return modsource_path_relative(path, source->dir);
}

const char *modsource_text(const struct module_source *source, const char *name)
{
	g_autofree char *plain = plain_name(source, name);
	const struct source_file *file = g_tree_lookup(source->files, plain);

	return file ? file->data : NULL;
}

static bool has_content(const char *path)
{
	struct stat info;

	return !stat(path, &info) && info.st_size;
}

/*
 * An object is a product only if Kbuild left its command beside it. Vendors ship others, often
 * with an empty command file to keep modpost quiet.
 */
static bool is_build_product(const char *path)
{
	static const char *const suffixes[] = {
		".ko", ".mod", ".mod.c", "modules.order", "Module.symvers",
	};
	const char *name = strrchr(path, '/') + 1;
	g_autofree char *command = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_has_suffix(name, suffixes[i]))
			return true;
	if (g_str_has_suffix(name, ".cmd"))
		return *name == '.' && has_content(path);
	if (!g_str_has_suffix(name, ".o"))
		return false;
	command = g_strdup_printf("%.*s.%s.cmd", (int)(name - path), path, name);
	return has_content(command);
}

/* Takes over the data of @file. make would read the CR of a CRLF as part of a name. */
static void add_data(struct module_source *source, const char *name, struct source_file file)
{
	if (modsource_path_is_makefile(name)) {
		size_t mark = g_str_has_prefix(file.data, "\xef\xbb\xbf") ? 3 : 0;
		GString *text = g_string_new(file.data + mark);

		g_string_replace(text, "\r\n", "\n", 0);
		g_free(file.data);
		file.size = text->len;
		file.data = g_string_free(text, FALSE);
	}
	g_tree_replace(source->files, plain_name(source, name), g_memdup2(&file, sizeof(file)));
}

static void add_text(struct module_source *source, const char *name, const char *text)
{
	add_data(source, name,
		 (struct source_file){ .data = g_strdup(text), .size = strlen(text) });
}

static bool read_file(struct module_source *source, const char *name, const char *path,
		      const struct stat *info, GError **error)
{
	struct source_file file = { .executable = info->st_mode & S_IXUSR,
				    .modified = info->st_mtim };

	source->size += info->st_size;
	source->c_files += g_str_has_suffix(name, ".c");
	if (g_tree_nnodes(source->files) >= MAX_FILES || source->size >> 20 >= MAX_MEGABYTES)
		return fail(error, STATUS_USAGE,
			    "%s holds more than %d files or %u MB\nName the module's own folder.",
			    source->path, MAX_FILES, MAX_MEGABYTES);
	if (!g_file_get_contents(path, &file.data, &file.size, error))
		return fail_as(error, STATUS_USAGE);
	add_data(source, name, file);
	return true;
}

void modsource_leave_out(struct module_source *source, const char *what)
{
	if (!g_ptr_array_find_with_equal_func(source->left_out, what, g_str_equal, NULL))
		g_ptr_array_add(source->left_out, g_strdup(what));
}

static bool may_read(const struct module_source *source, const char *path)
{
	return !source->confined || modsource_path_is_allowed(path, source->dir);
}

bool modsource_add_file(struct module_source *source, const char *name, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(name, source->dir);
	g_autofree char *plain = plain_name(source, name);
	struct stat info;

	if (g_tree_lookup(source->files, plain) || stat(path, &info) || !S_ISREG(info.st_mode) ||
	    is_build_product(path))
		return true;
	if (may_read(source, path))
		return read_file(source, name, path, &info, error);
	modsource_leave_out(source, plain);
	return true;
}

/* A folder that is being read. */
struct visit {
	const char *real;
	const struct visit *parent;
};

/* A link to a folder is not followed if it leads back to where we came from, or to a kernel. */
static bool is_worth_entering(const struct module_source *source, const struct visit *visit)
{
	g_autofree char *kernel_sign = NULL;

	if (!visit->real)
		return false;
	for (const struct visit *above = visit->parent; above; above = above->parent)
		if (modsource_path_is_within(above->real, visit->real))
			return false;
	if (g_str_equal(visit->real, source->dir))
		return true;
	kernel_sign = g_build_filename(visit->real, "include/config/auto.conf", NULL);
	return access(kernel_sign, F_OK) && !modsource_path_is_kernel_source(visit->real) &&
	       !g_str_equal(visit->real, cache_root());
}

/* Hidden folders hold editors' indexes. Of a repository, a makefile reads only the branches. */
static bool is_skipped(const char *real, const char *entry)
{
	return *entry == '.' || (g_str_has_suffix(real, "/.git") && !g_str_equal(entry, "refs"));
}

static bool add_folder(struct module_source *source, const char *folder, const char *path,
		       const char *suffix, unsigned int depth, const struct visit *parent,
		       GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	const struct visit visit = { .real = real, .parent = parent };
	g_autoptr(GPtrArray) names = NULL;
	bool ok = true;

	if (!is_worth_entering(source, &visit))
		return true;
	/* A submission must not learn even the names of the user's files. */
	if (source->confined && !g_str_equal(suffix, ".h") &&
	    !modsource_path_is_near(real, source->dir)) {
		g_autofree char *name = plain_name(source, folder);

		modsource_leave_out(source, name);
		suffix = ".h";
	}
	if (++source->folders > MAX_FILES)
		return fail(error, STATUS_USAGE,
			    "%s leads to more than %d folders\nName the module's own folder.",
			    source->path, MAX_FILES);
	/* A folder that cannot be read is closed to make as well. */
	names = fs_list_dir(real, g_str_equal(real, source->dir) ? error : NULL);
	if (!names)
		return !g_str_equal(real, source->dir) || fail_as(error, STATUS_USAGE);
	if (!names->len && !*suffix) {
		g_autofree char *name = g_build_filename(folder, PLACEHOLDER, NULL);

		add_text(source, name, "");
	}
	for (guint i = 0; ok && i < names->len; i++) {
		const char *entry = names->pdata[i];
		g_autofree char *from = g_build_filename(real, entry, NULL);
		g_autofree char *name = g_build_filename(folder, entry, NULL);

		if (!g_file_test(from, G_FILE_TEST_IS_DIR))
			ok = !g_str_has_suffix(entry, suffix) ||
			     modsource_add_file(source, name, error);
		else if (depth && !is_skipped(real, entry))
			ok = add_folder(source, name, from, suffix, depth - 1, &visit, error);
	}
	return ok;
}

bool modsource_add_folder(struct module_source *source, const char *name, const char *suffix,
			  unsigned int depth, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(name, source->dir);

	return add_folder(source, name, path, suffix, depth, NULL, error);
}

/* One .c file comes with the headers beside it, and gets a Kbuild file and a name that suits one. */
static bool add_single_file(struct module_source *source, GError **error)
{
	g_autofree char *name = g_path_get_basename(source->path);
	g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".c"));
	g_autofree char *safe_name = NULL;
	g_autofree char *kbuild = NULL;
	struct stat info;

	g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
	safe_name = g_strconcat(stem, ".c", NULL);
	if (stat(source->path, &info))
		return fail_errno(error, STATUS_USAGE, "cannot read %s", source->path);
	if (!S_ISREG(info.st_mode) || !may_read(source, source->path))
		return fail(
			error, STATUS_USAGE,
			"%s is no plain file, or is a link out of its folder\nName the file itself.",
			source->path);
	if (!read_file(source, safe_name, source->path, &info, error))
		return false;
	if (!modsource_add_folder(source, ".", ".h", 0, error))
		return false;
	kbuild = g_strdup_printf("obj-m := %s.o\nccflags-y := -I$(src)\n", stem);
	add_text(source, "Kbuild", kbuild);
	return true;
}

static bool add_own_folder(struct module_source *source, GError **error)
{
	const char *makefile;

	if (!modsource_add_folder(source, ".", "", MAX_DEPTH, error))
		return false;
	/* Kbuild reads only "Makefile", which is the same file where case does not matter. */
	makefile = modsource_text(source, "makefile");
	if (makefile && !modsource_text(source, "Makefile"))
		add_text(source, "Makefile", makefile);
	return true;
}

static bool add_own_headers(struct module_source *source, GError **error)
{
	g_autofree char *dir = fs_data_path("modules/include");
	g_autoptr(GPtrArray) names = fs_list_tree(dir, NULL);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *name = g_build_filename("../include", names->pdata[i], NULL);
		g_autofree char *from = g_build_filename(dir, names->pdata[i], NULL);
		struct stat info;

		if (!modsource_text(source, name) && !stat(from, &info) &&
		    !read_file(source, name, from, &info, error))
			return false;
	}
	return true;
}

/* The copy lies as deep as the original, under the same names as far as Kbuild can take them. */
static char *choose_place(const char *dir)
{
	return g_strcanon(g_build_filename(MODULE_TREE, dir, NULL),
			  G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-", '_');
}

struct module_source *modsource_read(const char *path, bool confined, GError **error)
{
	g_autoptr(module_source) source = g_new0(struct module_source, 1);
	bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
	g_autofree char *dir = is_folder ? g_strdup(path) : g_path_get_dirname(path);

	source->path = g_strdup(path);
	source->confined = confined;
	source->files = g_tree_new_full(compare_names, NULL, g_free, free_file);
	source->left_out = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	source->dir = realpath(dir, NULL);
	if (!source->dir) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
		return NULL;
	}
	source->place = choose_place(source->dir);
	if (!(is_folder ? add_own_folder(source, error) : add_single_file(source, error)))
		return NULL;
	if (!modsource_reference_follow(source, error))
		return NULL;
	if (!add_own_headers(source, error))
		return NULL;
	return g_steal_pointer(&source);
}

void modsource_free(struct module_source *source)
{
	if (!source)
		return;
	g_free(source->path);
	g_free(source->dir);
	g_free(source->place);
	g_tree_unref(source->files);
	g_ptr_array_unref(source->left_out);
	g_free(source);
}

char *modsource_makefiles(const struct module_source *source)
{
	g_autoptr(GString) all = g_string_new(NULL);

	for_each_file(node, source)
		if (modsource_path_is_makefile(g_tree_node_key(node)))
			g_string_append_printf(all, "%s\n",
					       ((struct source_file *)g_tree_node_value(node))
						       ->data);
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
	for_each_file(node, source) {
		struct source_file *file = g_tree_node_value(node);

		if (modsource_path_is_makefile(g_tree_node_key(node)))
			set_text(file, regex_replace(pattern, file->data, replacement));
	}
}

void modsource_extend_kbuild(struct module_source *source, const char *text)
{
	for_each_file(node, source) {
		g_autofree char *name = g_path_get_basename(g_tree_node_key(node));
		struct source_file *file = g_tree_node_value(node);

		if (g_str_equal(name, "Kbuild") || g_str_equal(name, "Makefile"))
			set_text(file, g_strconcat(file->data, text, NULL));
	}
}

void modsource_add_to_key(const struct module_source *source, GChecksum *key)
{
	g_autofree char *makefiles = modsource_makefiles(source);

	if (regex_matches(USES_FOLDER_NAME, makefiles))
		key_add(key, "%s", source->dir);
	key_add_strings(key, (const char *const *)source->left_out->pdata);
	for_each_file(node, source) {
		const struct source_file *file = g_tree_node_value(node);

		key_add(key, "%s %d", (char *)g_tree_node_key(node), file->executable);
		key_add_data(key, file->data, file->size);
	}
}
