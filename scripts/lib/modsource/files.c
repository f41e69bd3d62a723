// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modsource/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/base/cache.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/modsource/path.h"

static constexpr int MAX_FILES = 20000;
static constexpr unsigned int MAX_MEGABYTES = 1024;

/* Only files are copied, so an empty folder gets this file. */
#define PLACEHOLDER ".modlab-empty"

struct source_file *modsource_file_after(const struct module_source *source, const char *name)
{
	GTreeNode *node = g_tree_upper_bound(source->files, name);

	return node ? g_tree_node_value(node) : NULL;
}

/* A file has many spellings, such as "a.c" and "./b/../a.c". It is stored under this one. */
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
 * An object counts as Kbuild's product only if its .cmd file is beside it. Vendors ship prebuilt
 * objects, often with an empty .cmd file that silences a warning of modpost.
 */
static bool is_build_product(const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	g_autofree char *command = NULL;

	for (const char *const *suffix =
		     ARGV(".ko", ".mod", ".mod.c", "modules.order", "Module.symvers");
	     *suffix; suffix++)
		if (g_str_has_suffix(name, *suffix))
			return true;
	if (g_str_has_suffix(name, ".cmd"))
		return *name == '.' && has_content(path);
	if (!g_str_has_suffix(name, ".o"))
		return false;
	command = g_strdup_printf("%.*s.%s.cmd", (int)(name - path), path, name);
	return has_content(command);
}

/* Takes over file.data. A makefile loses its BOM and its CRs, which make would read as names. */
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
	file.name = plain_name(source, name);
	g_tree_replace(source->files, file.name, g_memdup2(&file, sizeof(file)));
}

void modsource_add_text(struct module_source *source, const char *name, const char *text)
{
	add_data(source, name,
		 (struct source_file){ .data = g_strdup(text), .size = strlen(text) });
}

bool modsource_add_file_as(struct module_source *source, const char *name, const char *path,
			   GError **error)
{
	struct source_file file = {};
	struct stat info;

	if (stat(path, &info))
		return fail_errno(error, STATUS_USAGE, "cannot read %s", path);
	file.executable = info.st_mode & S_IXUSR;
	file.modified = info.st_mtim;
	source->size += info.st_size;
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
	if (!source->left_out.count || !g_strv_contains(source->left_out.words, what))
		args_add(&source->left_out, what);
}

bool modsource_add_file(struct module_source *source, const char *name, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(name, source->dir);
	g_autofree char *plain = plain_name(source, name);

	if (g_tree_lookup(source->files, plain) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    is_build_product(path))
		return true;
	if (!source->confined || modsource_path_is_allowed(path, source->dir))
		return modsource_add_file_as(source, name, path, error);
	modsource_leave_out(source, plain);
	return true;
}

/* A folder that is being read. The chain of parents shows whether a link leads in a circle. */
struct visit {
	const char *real;
	const struct visit *parent;
};

/* A link is not followed if it leads back to a parent folder, to a kernel, or to the cache. */
static bool is_worth_entering(const struct module_source *source, const struct visit *visit)
{
	for (const struct visit *above = visit->parent; above; above = above->parent)
		if (modsource_path_is_within(above->real, visit->real))
			return false;
	return g_str_equal(visit->real, source->dir) ||
	       !(modsource_path_is_kernel_build(visit->real) ||
		 modsource_path_is_kernel_source(visit->real) ||
		 g_str_equal(visit->real, cache_root()));
}

/* Hidden folders usually hold an editor's index. In .git, a makefile needs only refs/. */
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

	if (!real || !is_worth_entering(source, &visit))
		return true;
	/* An untrusted source must not learn even the names of the user's other files. */
	if (source->confined && !g_str_equal(suffix, ".h") &&
	    !modsource_path_is_in_project(real, source->dir)) {
		g_autofree char *name = plain_name(source, folder);

		modsource_leave_out(source, name);
		suffix = ".h";
	}
	if (++source->folders > MAX_FILES)
		return fail(
			error, STATUS_USAGE,
			"%s holds or links to more than %d folders\nName the module's own folder.",
			source->path, MAX_FILES);
	/* An unreadable subfolder is no error, because make could not read it either. */
	names = fs_list_dir(real, g_str_equal(real, source->dir) ? error : NULL);
	if (!names)
		return !g_str_equal(real, source->dir) || fail_as(error, STATUS_USAGE);
	if (!names->len && !*suffix) {
		g_autofree char *name = g_build_filename(folder, PLACEHOLDER, NULL);

		modsource_add_text(source, name, "");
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
