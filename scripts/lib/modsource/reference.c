// SPDX-License-Identifier: GPL-2.0
/*
 * Makefiles are not evaluated here. A path that starts with a variable, such as $(TOP)/VERSION, is
 * tried in each folder that is named anywhere, and so is each #include. A wrong guess only adds a
 * file that nothing reads.
 */
#include "scripts/lib/modsource/reference.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/base/regex.h"
#include "scripts/lib/modsource/path.h"

/* When a folder is referred to, its files are taken down to this depth. */
static constexpr unsigned int HEADER_DEPTH = 3;
static constexpr unsigned int FOLDER_DEPTH = 8;

/* A larger folder is probably a whole SDK or a place to install to. Only its headers are taken. */
static constexpr int SMALL_FILES = 5000;
static constexpr off_t SMALL_BYTES = 128 << 20;

/* These paths are not copied: a build either sees them anyway or has no use for them. */
#define SYSTEM_PATH "^/((usr|lib\\w*|s?bin|boot|dev|etc|proc|run|sys)(/|$)|tmp$|/*$)"

/* In both patterns, the first group is the text before a path, and the second is the path. */
#define IN_CODE \
	"(?:#\\s*(?:include|embed)|__has_include\\s*\\(|\\.incbin)\\s*\\\\?([\"<])([^\"<>\\\\\n]+)"
#define IN_MAKEFILE                                                         \
	"((?:-I\\s*|-i(?:system|quote|dirafter)\\s*|\\binclude\\s+)?[\"']?" \
	"(?:\\$+\\w+/|\\$+[({][^\\s)}]+[)}]/?|[)}`]/?)?)([\\w.+/*-]+)"

struct reference_search {
	struct module_source *source;
	GHashTable *seen; /* the files that were read, and the paths that were tried */
	struct args folders; /* the folders outside the source that are referred to */
	GHashTable *loose; /* paths to try in each of those folders; the value is is_for_headers */
	GRegex *in_code;
	GRegex *in_makefile;
};

char *modsource_reference_plain_text(const char *text)
{
	return regex_replace("\\\\\n|(?<![^\\s])#.*", text, " ");
}

static bool is_first_time(struct reference_search *search, const char *kind, const char *name)
{
	return g_hash_table_add(search->seen, g_strconcat(kind, name, NULL));
}

static bool is_small(const char *path)
{
	FTS *tree = fts_open((char *[]){ (char *)path, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	off_t bytes = 0;
	int files = 0;
	FTSENT *node;

	if (!tree)
		return false;
	while (files <= SMALL_FILES && (node = fts_read(tree))) {
		if (node->fts_info == FTS_D && node->fts_level && node->fts_name[0] == '.')
			fts_set(tree, node, FTS_SKIP);
		if (node->fts_info == FTS_F)
			bytes += node->fts_statp->st_size;
		files++;
	}
	fts_close(tree);
	return files <= SMALL_FILES && bytes <= SMALL_BYTES;
}

static bool add_folder(struct reference_search *search, const char *name, const char *path,
		       bool is_for_headers, GError **error)
{
	struct module_source *source = search->source;

	if (modsource_path_is_within(path, source->dir))
		return !strstr(path + strlen(source->dir), "/.") ||
		       modsource_add_folder(source, name, "", FOLDER_DEPTH, error);
	if (is_first_time(search, "folder ", path))
		args_add(&search->folders, name);
	/* A parent folder may be a whole home folder, so only its own headers are taken. */
	if (modsource_path_is_within(source->dir, path))
		return modsource_add_folder(source, name, ".h", 0, error);
	if (!is_for_headers && is_small(path))
		return modsource_add_folder(source, name, "", FOLDER_DEPTH, error);
	if (!is_for_headers && !modsource_path_is_kernel_source(path))
		modsource_leave_out(source, name);
	return modsource_add_folder(source, name, ".h", HEADER_DEPTH, error);
}

static bool add_path(struct reference_search *search, const char *name, bool is_for_headers,
		     GError **error)
{
	struct module_source *source = search->source;
	g_autofree char *path = g_canonicalize_filename(name, source->dir);
	g_autofree char *folder = g_path_get_dirname(name);
	g_autofree char *code = NULL;

	if (!is_first_time(search, is_for_headers ? "headers " : "path ", name))
		return true;
	if (g_path_is_absolute(name) && !modsource_path_is_within(path, source->dir)) {
		if (regex_matches(SYSTEM_PATH, path))
			return true;
		/* In the sandbox, the user's files do not exist under their absolute paths. */
		if (source->confined && g_file_test(path, G_FILE_TEST_EXISTS))
			modsource_leave_out(source, path);
		if (source->confined || !is_for_headers)
			return true;
	}
	if (strchr(name, '*'))
		return strchr(folder, '*') ? add_path(search, folder, false, error) :
					     modsource_add_folder(source, folder,
								  strrchr(name, '*') + 1, 0, error);
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return add_folder(search, name, path, is_for_headers, error);
	if (!modsource_add_file(source, name, error))
		return false;
	if (!g_str_has_suffix(name, ".o"))
		return true;
	code = g_strdup(name);
	code[strlen(code) - 1] = 'c';
	if (!modsource_add_file(source, code, error))
		return false;
	code[strlen(code) - 1] = 'S';
	return modsource_add_file(source, code, error);
}

static bool add_path_in(struct reference_search *search, const char *folder, const char *name,
			bool is_for_headers, GError **error)
{
	g_autofree char *joined = g_build_filename(folder, name, NULL);

	return add_path(search, g_path_is_absolute(name) ? name : joined, is_for_headers, error);
}

/* A relative path may start at the folder of @file, or at the folder where make is started. */
static bool add_reference(struct reference_search *search, const char *file, const char *how,
			  const char *name, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(file);
	bool is_code = modsource_path_is_code(file);
	bool is_for_headers = is_code || *how == '-' || g_str_has_prefix(how, "include");
	bool follows_variable = !is_code && strpbrk(how, "$)}`");

	if ((is_code || follows_variable) && !g_path_is_absolute(name))
		g_hash_table_insert(search->loose, g_strdup(name), GINT_TO_POINTER(is_for_headers));
	if (*how == '<' && !g_path_is_absolute(name) && *name != '.')
		return true;
	if (!add_path_in(search, folder, name, is_for_headers, error))
		return false;
	return is_code || add_path_in(search, ".", name, is_for_headers, error);
}

/* Adds the folders that @text computes with dirname or with git, and so does not name. */
static bool add_computed_folders(struct reference_search *search, const char *text, GError **error)
{
	g_autofree char *top = NULL;
	g_autofree char *name = NULL;

	if (regex_matches("\\$\\(dir\\s|\\bdirname\\s", text) &&
	    !add_path(search, "..", false, error))
		return false;
	if (!strstr(text, "--show-toplevel"))
		return true;
	top = modsource_path_project(search->source->dir);
	name = modsource_path_relative(top, search->source->dir);
	return add_path(search, name, false, error);
}

static bool read_references(struct reference_search *search, const char *file, GError **error)
{
	const char *text = modsource_text(search->source, file);
	bool is_code = modsource_path_is_code(file);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *plain = NULL;
	bool ok = true;

	if (!is_code && !modsource_path_is_makefile(file) && !g_str_has_suffix(file, ".sh") &&
	    !g_str_has_prefix(text, "#!"))
		return true;
	if (!is_code) {
		text = plain = modsource_reference_plain_text(text);
		ok = add_computed_folders(search, text, error);
		search->source->uses_git |= regex_matches("\\bgit\\s", text);
	}
	g_regex_match(is_code ? search->in_code : search->in_makefile, text, 0, &match);
	for (; ok && g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *how = g_match_info_fetch(match, 1);
		g_autofree char *name = g_match_info_fetch(match, 2);

		if (is_code || *how || strpbrk(name, "./"))
			ok = add_reference(search, file, how, name, error);
	}
	return ok;
}

static bool read_new_files(struct reference_search *search, GError **error)
{
	for_each_file(file, search->source) {
		if (!is_first_time(search, "file ", file->name))
			continue;
		if (!read_references(search, file->name, error))
			return false;
	}
	return true;
}

/* A path such as "../.." is not tried, because it would lead step by step up to the root. */
static bool try_loose_paths(struct reference_search *search, GError **error)
{
	size_t known = search->folders.count;
	void *is_for_headers;
	GHashTableIter loose;
	bool ok = true;
	char *name;

	g_hash_table_iter_init(&loose, search->loose);
	while (ok && g_hash_table_iter_next(&loose, (void **)&name, &is_for_headers))
		for (size_t i = 0; ok && i < known; i++)
			if (name[strspn(name, "./")])
				ok = add_path_in(search, search->folders.words[i], name,
						 is_for_headers, error);
	return ok;
}

bool modsource_reference_follow(struct module_source *source, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) loose = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GRegex) in_code = regex_new(IN_CODE);
	g_autoptr(GRegex) in_makefile = regex_new(IN_MAKEFILE);
	struct reference_search search = { .source = source,
					   .seen = seen,
					   .loose = loose,
					   .in_code = in_code,
					   .in_makefile = in_makefile };
	size_t found;
	bool ok;

	do {
		found = g_tree_nnodes(source->files) + search.folders.count;
		ok = read_new_files(&search, error);
		if (ok)
			ok = try_loose_paths(&search, error);
	} while (ok && found != g_tree_nnodes(source->files) + search.folders.count);
	args_clear(&search.folders);
	return ok;
}
