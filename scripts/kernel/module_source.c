// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/module_source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/base/fs.h"
#include "scripts/base/key.h"

#define MAX_FILES 20000
#define MAX_MEGABYTES 1024
#define MAX_DEPTH 32

/* Each has the path as its first group. The system's headers are left out. */
#define NOT_SYSTEM "(?!/(?:usr|lib)/)"
#define REFERENCE_IN_C "#\\s*include\\s*\"" NOT_SYSTEM "([^\"\n]+)\""
#define UPWARD_PATH "(?:-I|[=\\s])[\"']?(?:\\$[({][^)}\n]+[)}]/)?(\\.\\.(?:/[\\w.+-]+)*)"
#define ABSOLUTE_PATH "(?:-I *|include +)[\"']?" NOT_SYSTEM "((?:/[\\w.+-]+)+)(?![\\w.+/-]*\\$)"
#define REFERENCE_IN_MAKE "(?|" UPWARD_PATH "|" ABSOLUTE_PATH ")"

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

/*
 * The path in the copy for @name; NULL if that climbs out of the copy's tree. The compiler reads a
 * file with an absolute name where it lies, so that is in the copy only to count in the key.
 */
static char *copy_path(const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, "/" MODULE_SOURCE_DIR);

	if (g_path_is_absolute(name))
		return g_strconcat("tree/outside", path, NULL);
	return g_str_has_prefix(path, "/tree/") ? g_strdup(path + 1) : NULL;
}

static struct source_file *find_file(const struct module_source *source, const char *name)
{
	g_autofree char *path = copy_path(name);

	return path ? g_tree_lookup(source->files, path) : NULL;
}

const char *module_source_text(const struct module_source *source, const char *name)
{
	const struct source_file *file = find_file(source, name);

	return file ? file->data : NULL;
}

static bool is_makefile(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return g_str_has_prefix(name, "Makefile") || g_str_has_prefix(name, "Kbuild") ||
	       g_str_has_suffix(name, "makefile") || g_str_has_suffix(name, ".mk") ||
	       g_str_equal(name, "dkms.conf");
}

static bool is_c(const char *name)
{
	return g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".h");
}

/* An object is a product only if Kbuild left its command beside it: vendors ship others. */
static bool is_build_product(const char *dir, const char *name)
{
	static const char *const suffixes[] = {
		".ko", ".mod", ".mod.c", ".cmd", "modules.order", "Module.symvers",
	};
	g_autofree char *command = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_str_has_suffix(name, suffixes[i]))
			return true;
	if (!g_str_has_suffix(name, ".o"))
		return false;
	command = g_strdup_printf("%s/.%s.cmd", dir, name);
	return !access(command, F_OK);
}

/* Takes over @data. make would read the CR of a CRLF as part of a name, so it is dropped. */
static void add_data(struct module_source *source, const char *name, char *data, size_t size,
		     bool executable)
{
	struct source_file *file = g_new(struct source_file, 1);

	if (is_makefile(name)) {
		GString *text =
			g_string_new(data + (g_str_has_prefix(data, "\xef\xbb\xbf") ? 3 : 0));

		g_string_replace(text, "\r\n", "\n", 0);
		g_free(data);
		size = text->len;
		data = g_string_free(text, FALSE);
	}
	*file = (struct source_file){ .data = data, .size = size, .executable = executable };
	g_tree_replace(source->files, copy_path(name), file);
}

static bool add_file(struct module_source *source, const char *name, const char *path,
		     const struct stat *info, GError **error)
{
	char *data;
	size_t size;

	source->size += info->st_size;
	source->c_files += g_str_has_suffix(name, ".c");
	if (g_tree_nnodes(source->files) >= MAX_FILES || source->size >> 20 >= MAX_MEGABYTES)
		return fail(error, STATUS_USAGE,
			    "%s holds more than %d files or %d MB\nName the module's own folder.",
			    source->path, MAX_FILES, MAX_MEGABYTES);
	if (!g_file_get_contents(path, &data, &size, error))
		return fail_as(error, STATUS_USAGE);
	add_data(source, name, data, size, info->st_mode & S_IXUSR);
	return true;
}

bool module_path_is_within(const char *path, const char *dir)
{
	size_t length = dir[1] ? strlen(dir) : 0;

	return !strncmp(path, dir, length) && (path[length] == '/' || !path[length]);
}

/* Otherwise a link or an #include could have the compiler quote any of the user's files. */
static bool may_read(const struct module_source *source, const char *path)
{
	g_autofree char *real = source->confined ? realpath(path, NULL) : NULL;

	return !source->confined ||
	       (real && (module_path_is_within(real, source->dir) || g_str_has_suffix(real, ".h")));
}

/* A folder that is being read. */
struct visit {
	const char *real;
	const struct visit *parent;
};

/* A link to a folder is not followed if it leads back to where we came from, or to a kernel. */
static bool is_worth_entering(const struct visit *visit)
{
	g_autofree char *kernel_sign = NULL;

	if (!visit->real)
		return false;
	for (const struct visit *above = visit->parent; above; above = above->parent)
		if (module_path_is_within(above->real, visit->real))
			return false;
	kernel_sign = g_build_filename(visit->real, "include/config/auto.conf", NULL);
	return !visit->parent || access(kernel_sign, F_OK);
}

/* Adds the files of the folder @path as @prefix/NAME, down to @depth further levels. */
static bool add_folder(struct module_source *source, const char *prefix, const char *path,
		       const char *suffix, unsigned int depth, const struct visit *parent,
		       GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	const struct visit visit = { .real = real, .parent = parent };
	g_autoptr(GPtrArray) names = NULL;
	bool ok = true;

	if (!is_worth_entering(&visit))
		return true;
	if (++source->folders > MAX_FILES)
		return fail(error, STATUS_USAGE,
			    "%s leads to more than %d folders\nName the module's own folder.",
			    source->path, MAX_FILES);
	names = fs_list_dir(path, error);
	if (!names)
		return fail_as(error, STATUS_USAGE);
	for (guint i = 0; ok && i < names->len; i++) {
		const char *entry = names->pdata[i];
		g_autofree char *from = g_build_filename(real, entry, NULL);
		g_autofree char *name = g_build_filename(prefix, entry, NULL);
		struct stat info;

		if (stat(from, &info))
			continue;
		if (S_ISDIR(info.st_mode) && depth && entry[0] != '.')
			ok = add_folder(source, name, from, suffix, depth - 1, &visit, error);
		else if (S_ISREG(info.st_mode) && g_str_has_suffix(entry, suffix) &&
			 !is_build_product(path, entry) && may_read(source, from))
			ok = add_file(source, name, from, &info, error);
	}
	return ok;
}

static char *resolve(const char *dir, const char *name)
{
	return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(dir, name, NULL);
}

/* Adds @name if it is a file, or the headers in it if it is a folder, and queues a new file. */
static bool add_reference(struct module_source *source, const char *name, GPtrArray *queue,
			  GError **error)
{
	g_autofree char *from = resolve(source->dir, name);
	g_autofree char *to = copy_path(name);
	struct stat info;

	/* A sandbox shows none of the user's files by their own paths. */
	if (!to || g_tree_lookup(source->files, to) ||
	    (source->confined && g_path_is_absolute(name)) || stat(from, &info))
		return true;
	if (S_ISDIR(info.st_mode))
		return add_folder(source, name, from, ".h", g_str_has_suffix(name, "..") ? 0 : 3,
				  NULL, error);
	if (!S_ISREG(info.st_mode) || !may_read(source, from))
		return true;
	g_ptr_array_add(queue, g_strdup(name));
	return add_file(source, name, from, &info, error);
}

static gboolean queue_file(void *path, void *file, void *queue)
{
	g_ptr_array_add(queue, g_strdup((char *)path + strlen(MODULE_SOURCE_DIR "/")));
	return FALSE;
}

/* Adds what the files so far name by a path, such as "../common/ioctl.h". */
static bool add_references(struct module_source *source, GError **error)
{
	g_autoptr(GRegex) in_c = g_regex_new(REFERENCE_IN_C, G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) in_make = g_regex_new(REFERENCE_IN_MAKE, G_REGEX_RAW, 0, NULL);
	g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
	bool ok = true;

	g_tree_foreach(source->files, queue_file, queue);
	for (guint i = 0; ok && i < queue->len; i++) {
		const char *name = queue->pdata[i];
		g_autofree char *dir = g_path_get_dirname(name);
		g_autofree char *text = NULL;
		g_autoptr(GMatchInfo) match = NULL;

		if (!is_c(name) && !is_makefile(name))
			continue;
		text = g_strdup(module_source_text(source, name));
		g_regex_match(is_c(name) ? in_c : in_make, text, 0, &match);
		for (; ok && g_match_info_matches(match); g_match_info_next(match, NULL)) {
			g_autofree char *target = g_match_info_fetch(match, 1);
			g_autofree char *reference = resolve(dir, target);

			/* Only an object's source can be had; Kbuild makes the rest. */
			if (g_str_has_suffix(reference, ".o"))
				reference[strlen(reference) - 1] = 'c';
			ok = add_reference(source, reference, queue, error);
		}
	}
	return ok;
}

/* One .c file comes with the headers beside it, and gets a Kbuild file and a name that suits one. */
static bool add_single_file(struct module_source *source, GError **error)
{
	g_autofree char *name = g_path_get_basename(source->path);
	g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".c"));
	g_autofree char *safe_name = NULL;
	char *kbuild;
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
	if (!add_file(source, safe_name, source->path, &info, error) ||
	    !add_folder(source, ".", source->dir, ".h", 0, NULL, error))
		return false;
	kbuild = g_strdup_printf("obj-m := %s.o\nccflags-y := -I$(src)\n", stem);
	add_data(source, "Kbuild", kbuild, strlen(kbuild), false);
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

		if (!find_file(source, name) && !stat(from, &info) &&
		    !add_file(source, name, from, &info, error))
			return false;
	}
	return true;
}

struct module_source *module_source_read(const char *path, bool confined, GError **error)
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
	if (!(is_folder ? add_folder(source, ".", source->dir, "", MAX_DEPTH, NULL, error) :
			  add_single_file(source, error)) ||
	    !add_references(source, error) || !add_own_headers(source, error))
		return NULL;
	return g_steal_pointer(&source);
}

void module_source_free(struct module_source *source)
{
	if (!source)
		return;
	g_free(source->path);
	g_free(source->dir);
	g_tree_unref(source->files);
	g_free(source);
}

void module_source_edit_makefiles(struct module_source *source, const char *pattern,
				  const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

	for_each_file(node, source) {
		struct source_file *file = g_tree_node_value(node);
		char *edited;

		if (!is_makefile(g_tree_node_key(node)))
			continue;
		edited = g_regex_replace_literal(regex, file->data, -1, 0, replacement, 0, NULL);
		if (!edited)
			continue;
		g_free(file->data);
		file->data = edited;
		file->size = strlen(edited);
	}
}

GPtrArray *module_source_exporters(const char *file, const char *symbols)
{
	g_autofree char *dir = g_path_get_dirname(file);
	g_autofree char *own = g_path_get_basename(file);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
	g_auto(GStrv) list = g_strsplit(symbols, ", ", -1);
	g_autofree char *choices = g_strjoinv("|", list);
	g_autofree char *pattern = g_strdup_printf("EXPORT_SYMBOL\\w*\\s*\\(\\s*(%s)\\b", choices);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *text = NULL;

		if (g_str_has_suffix(path, ".c") && !g_str_equal(names->pdata[i], own) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    g_file_get_contents(path, &text, NULL, NULL) &&
		    g_regex_match_simple(pattern, text, G_REGEX_RAW, 0))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	return paths;
}

void module_source_add_to_key(const struct module_source *source, GChecksum *key)
{
	for_each_file(node, source) {
		const struct source_file *file = g_tree_node_value(node);

		key_add(key, "%s %d", (char *)g_tree_node_key(node), file->executable);
		key_add_data(key, file->data, file->size);
	}
}
