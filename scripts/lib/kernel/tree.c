// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/text.h"

#define ANY_OF(patterns, text) matches_any(patterns, G_N_ELEMENTS(patterns), text)

/* The only files at the top that a build reads. Logs and patches that lie there do not count. */
static const char *const top_files[] = { "Kbuild", "Kconfig", "Makefile", "localversion*" };

/*
 * Most products of a build in place have a .NAME.cmd file beside them, or are in their folder's
 * .gitignore. These are the rest. The top .gitignore cannot be used: Debian's matches every file.
 */
static const char *const product_names[] = {
	"*.[ao]", "*.asn1.[ch]", "*.ko", "*.lex.c", "*.mod", "*.mod.c", "*.order", "*.tab.[ch]",
};
static const char *const product_dirs[] = {
	TREE_OUTPUT,
	"arch/*/include/generated",
	"include/config",
	"include/generated",
	"source",
	"tools/bpf/resolve_btfids/lib*",
	"tools/objtool/arch/*/lib",
	"tools/objtool/libsubcmd",
};

/* These hold a third of all files, and no guest's kernel uses them, so they are not scanned. */
static const char *const idle_dirs[] = {
	"Documentation", "arch/*/boot/dts", "scripts/dtc/include-prefixes",
	"tools/perf",	 "tools/testing",
};

/*
 * Folders that must not be links: those whose makefiles we extend, and those that are entered with
 * `make -C`, which would land in the source.
 */
static const char *const real_dirs[] = {
	"kernel/module", "tools/bpf/resolve_btfids", "tools/build",
	"tools/lib/bpf", "tools/lib/subcmd",	     "tools/objtool",
	"virt",
};

/* A folder that is being read. */
struct folder {
	const struct folder *parent;
	DIR *stream;
	int fd; /* of @stream */
	struct stat info;
	GPtrArray *names;
	bool was_built_in; /* the folder has a .NAME.cmd file */
	char **ignored; /* the lines of its .gitignore, if it was built in */
	bool is_split; /* the folder cannot be linked as a whole */
};

static bool matches_any(const char *const *patterns, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (!fnmatch(patterns[i], text, FNM_PATHNAME))
			return true;
	return false;
}

static bool holds(const struct folder *folder, const char *prefix, const char *name,
		  const char *suffix)
{
	g_autofree char *path = g_strconcat(prefix, name, suffix, NULL);

	return !faccessat(folder->fd, path, F_OK, 0);
}

static bool is_ignored(const struct folder *folder, const char *name)
{
	bool ignored = false;

	for (char **line = folder->ignored; line && *line; line++) {
		const char *pattern = *line + (**line == '!');

		if (!fnmatch(pattern + (*pattern == '/'), name, 0))
			ignored = **line != '!';
	}
	return ignored;
}

static bool is_source_file(const struct folder *folder, const char *name)
{
	if (!folder->parent)
		return ANY_OF(top_files, name);
	return !folder->was_built_in || !(ANY_OF(product_names, name) || is_ignored(folder, name) ||
					  holds(folder, ".", name, ".cmd"));
}

static bool is_source_dir(const struct folder *folder, const char *name, const char *path,
			  const struct stat *info)
{
	for (const struct folder *above = folder; above; above = above->parent)
		if (above->info.st_ino == info->st_ino && above->info.st_dev == info->st_dev)
			return false;
	/* A folder with a configuration is the output of someone's `make O=`. */
	return !ANY_OF(product_dirs, path) && !holds(folder, "", name, "/.config");
}

static void add_file(struct tree *tree, const char *path, const struct stat *info)
{
	size_t start = tree->listing->len;
	char state[80];

	/* The time of the last change of status is the one that no tool can set back. */
	snprintf(state, sizeof(state), "%jx %jx.%lx\t", (uintmax_t)info->st_ino,
		 (uintmax_t)info->st_ctim.tv_sec, (unsigned long)info->st_ctim.tv_nsec);
	g_string_append(tree->listing, state);
	g_string_append(tree->listing, path);
	g_string_append_c(tree->listing, '\n');
	if (!g_str_has_suffix(path, ".c") || g_str_has_prefix(path, "scripts/") ||
	    g_str_has_prefix(path, "tools/"))
		key_add_data(tree->headers_key, tree->listing->str + start,
			     tree->listing->len - start);
}

static void read_names(struct folder *folder, const char *path)
{
	g_autofree char *ignore_path = g_build_filename(path, ".gitignore", NULL);
	g_autofree char *ignore = NULL;
	const struct dirent *entry;

	folder->names = g_ptr_array_new_with_free_func(g_free);
	while ((entry = readdir(folder->stream))) {
		if (entry->d_name[0] != '.')
			g_ptr_array_add(folder->names, g_strdup(entry->d_name));
		else if (g_str_has_suffix(entry->d_name, ".cmd"))
			folder->was_built_in = true;
	}
	g_ptr_array_sort(folder->names, text_compare);
	if (folder->was_built_in && g_file_get_contents(ignore_path, &ignore, NULL, NULL))
		folder->ignored = g_strsplit(ignore, "\n", -1);
}

static bool scan_folder(struct tree *tree, struct folder *folder, const char *path, GError **error);

static bool scan_entry(struct tree *tree, struct folder *folder, const char *name, const char *path,
		       GError **error)
{
	struct folder child = { .parent = folder };
	guint links_before = tree->links->len;

	/* Links are followed, and one that leads nowhere is of no use to a build. */
	if (fstatat(folder->fd, name, &child.info, 0))
		return errno == ENOENT || errno == ELOOP ||
		       fail_errno(error, STATUS_USAGE, "cannot read %s/%s", tree->dir, path);
	if (S_ISDIR(child.info.st_mode) ? !is_source_dir(folder, name, path, &child.info) :
					  !is_source_file(folder, name)) {
		folder->is_split = true;
		return true;
	}
	if (!S_ISDIR(child.info.st_mode))
		add_file(tree, path, &child.info);
	else if (!ANY_OF(idle_dirs, path) && !scan_folder(tree, &child, path, error))
		return false;

	if (child.is_split) {
		folder->is_split = true;
	} else {
		g_ptr_array_set_size(tree->links, (int)links_before);
		g_ptr_array_add(tree->links, g_strdup(path));
	}
	return true;
}

static bool scan_folder(struct tree *tree, struct folder *folder, const char *path, GError **error)
{
	g_autofree char *absolute = g_build_filename(tree->dir, path, NULL);
	bool ok = true;

	folder->stream = opendir(absolute);
	if (!folder->stream)
		return fail_errno(error, STATUS_USAGE, "cannot read %s", absolute);
	folder->fd = dirfd(folder->stream);
	folder->is_split = ANY_OF(real_dirs, path);
	read_names(folder, absolute);
	for (guint i = 0; ok && i < folder->names->len; i++) {
		const char *name = folder->names->pdata[i];
		g_autofree char *child = g_strconcat(path, *path ? "/" : "", name, NULL);

		ok = scan_entry(tree, folder, name, child, error);
	}
	g_ptr_array_unref(folder->names);
	g_strfreev(folder->ignored);
	closedir(folder->stream);
	return ok;
}

struct tree *kernel_tree_scan(const char *dir, GError **error)
{
	g_autoptr(source_tree) tree = g_new(struct tree, 1);
	struct folder top = {};

	tree->dir = g_strdup(dir);
	tree->listing = g_string_new(NULL);
	tree->headers_key = key_new();
	tree->links = g_ptr_array_new_with_free_func(g_free);
	stat(dir, &top.info);
	return scan_folder(tree, &top, "", error) ? g_steal_pointer(&tree) : NULL;
}

static void add_config_options(const char *path, const GRegex *definition, GHashTable *options)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *text = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return;
	for (g_regex_match(definition, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_hash_table_add(options, g_match_info_fetch(match, 1));
}

GHashTable *kernel_tree_config_options(const struct tree *tree)
{
	g_autoptr(GRegex) definition = g_regex_new("^\\s*(?:menu)?config\\s+(\\w+)",
						   G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	GHashTable *options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	text_for_each_line(line, tree->listing->str) {
		const char *name = strchr(line, '\t');
		g_autofree char *path = NULL;

		if (!name || !strstr(name, "Kconfig"))
			continue;
		path = g_build_filename(tree->dir, name + 1, NULL);
		add_config_options(path, definition, options);
	}
	return options;
}

void kernel_tree_free(struct tree *tree)
{
	if (!tree)
		return;
	g_free(tree->dir);
	g_string_free(tree->listing, TRUE);
	g_checksum_free(tree->headers_key);
	g_ptr_array_unref(tree->links);
	g_free(tree);
}

static bool remove_links(const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(dir, error);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

		if (!g_str_equal(names->pdata[i], TREE_OUTPUT) && !fs_remove_tree(path, error))
			return false;
	}
	return names;
}

bool kernel_tree_link(const struct tree *tree, const char *dir, GError **error)
{
	if (!fs_make_dir(dir, error))
		return false;
	if (!remove_links(dir, error))
		return false;
	for (guint i = 0; i < tree->links->len; i++) {
		g_autofree char *target = g_build_filename(tree->dir, tree->links->pdata[i], NULL);
		g_autofree char *link = g_build_filename(dir, tree->links->pdata[i], NULL);

		if (!fs_make_link(target, link, error))
			return false;
	}
	return true;
}

bool kernel_tree_extend_makefile(const char *dir, const char *folder, const char *text,
				 GError **error)
{
	g_autofree char *kbuild = g_build_filename(dir, folder, "Kbuild", NULL);
	g_autofree char *makefile = g_build_filename(dir, folder, "Makefile", NULL);
	const char *path = access(kbuild, F_OK) ? makefile : kbuild;
	g_autofree char *extended = NULL;
	g_autofree char *original = NULL;

	if (access(path, F_OK))
		return true;
	if (!g_file_get_contents(path, &original, NULL, error))
		return false;
	extended = g_strconcat(original, "\n", text, NULL);
	/* This renames a new file over the link, and so leaves the link's target alone. */
	return g_file_set_contents(path, extended, -1, error);
}
