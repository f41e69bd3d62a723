// SPDX-License-Identifier: GPL-2.0
/*
 * make runs with --output-sync, so the output of each recipe stays in one piece. All text after one
 * of Kbuild's progress lines, such as "  CC [M]  a.o", is therefore about that file.
 */
#include "scripts/lib/modbuild/log.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modsource/path.h"

static constexpr unsigned int QUOTED_LINES = 60;
static constexpr unsigned int NAMED_OMISSIONS = 10;

#define OWN_FOLDER MODULE_SOURCE_DIR "/"

#define STEP_LINE "^  [A-Z][A-Z0-9]+(?: \\[M\\])? +(\\S+)$\n?"

/* modules/tools/symbols.mk prints this line. */
#define SYMBOL_LIST_LINE "^modlab: symbol list (.*)\n?"

#define MAKE_BACKTRACE \
	"^make(\\[\\d+\\])?: \\*\\*\\* (\\[.*\\] Error \\d+|Deleting file .*|Waiting for unfinished.*)\n"

/* Matches the part of a kernel header's path that comes before "include/linux/fs.h". */
#define KERNEL_DIR \
	"(?<![^\\s])\\S*?/(?=(arch/\\w+/)?include/(linux|asm|asm-generic|uapi|net|generated)/)"

/* modpost has two wordings. The newer one starts with the module's name. */
#define UNDEFINED_SYMBOL "modpost: (?|\"(\\w+)\" \\[.*\\]|.*: symbol '(\\w+)') undefined!"

/* Returns the first group of each match, without duplicates. */
static struct args capture_all(const char *pattern, const char *text)
{
	struct args found = {};
	g_autoptr(GRegex) regex = regex_new(pattern);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *group = g_match_info_fetch(match, 1);

		if (!found.count || !g_strv_contains(found.words, group))
			args_add(&found, group);
	}
	return found;
}

/* Newer kernels name the source's files relative to its folder, with or without a "./". */
static gboolean mark_own_file(const GMatchInfo *match, GString *result, void *source)
{
	g_autofree char *whole = g_match_info_fetch(match, 0);
	g_autofree char *name = g_match_info_fetch(match, 1);

	if (*name != '/' && (*whole == '.' || modsource_text(source, name)))
		g_string_append_printf(result, OWN_FOLDER "%s", name);
	else
		g_string_append(result, whole);
	return FALSE;
}

/* Equal sources share one cached result, so its messages must not name one source's folder. */
static char *make_portable(const struct module_make *make, const char *text)
{
	g_autoptr(GRegex) file = regex_new("(?:^|(?<=from ))(?:\\./+)*([\\w./+-]+)(?=:)");
	g_autofree char *dir = g_strconcat(make->dir, "/", NULL);
	g_autofree char *bare = regex_replace(STEP_LINE "|" SYMBOL_LIST_LINE, text, "");
	g_autofree char *quiet = regex_replace(MAKE_BACKTRACE, bare, "");
	g_autofree char *brief = regex_replace(KERNEL_DIR, *quiet ? quiet : bare, "");
	g_autofree char *marked =
		g_regex_replace_eval(file, brief, -1, 0, 0, mark_own_file, make->source, NULL);
	GString *log = g_string_new(marked ?: brief);

	g_string_replace(log, dir, OWN_FOLDER, 0);
	g_string_replace(log, make->dir, OWN_FOLDER ".", 0);
	return g_string_free(log, FALSE);
}

char *modbuild_log_for_user(const char *path, const char *text)
{
	g_autofree char *folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) :
									  g_path_get_dirname(path);
	g_autofree char *prefix = g_build_filename(folder, "/", NULL);
	GString *log = g_string_new(text);

	g_string_replace(log, OWN_FOLDER, g_str_equal(prefix, "./") ? "" : prefix, 0);
	return g_strchomp(g_string_free(log, FALSE));
}

char *modbuild_log_tidy(const struct module_make *make)
{
	g_autofree char *portable = make_portable(make, make->result.out->str);

	return modbuild_log_for_user(make->source->path, portable);
}

/* The first error explains the rest, so a long log is quoted from just before it. */
char *modbuild_log_quote(const struct module_make *make)
{
	g_auto(GStrv) lines = g_strsplit(make->log, "\n", -1);
	guint count = g_strv_length(lines);
	guint first = 0;
	GString *quote = g_string_new(NULL);

	while (first + QUOTED_LINES < count && !strstr(lines[first + 3], "error"))
		first++;
	for (guint i = first; i < MIN(count, first + QUOTED_LINES); i++)
		g_string_append_printf(quote, "\n%.400s", lines[i]);
	return g_string_free(quote, FALSE);
}

char *modbuild_log_left_out(const struct module_source *source)
{
	const struct args *names = &source->left_out;
	GString *line;

	if (!names->count)
		return g_strdup("");
	line = g_string_new(
		source->confined ? "\nnote: the sandbox hides " :
				   "\nnote: only the headers are taken from these large folders: ");
	for (size_t i = 0; i < MIN(names->count, NAMED_OMISSIONS); i++)
		g_string_append_printf(line, "%s%s", i ? ", " : "", names->words[i]);
	if (names->count > NAMED_OMISSIONS)
		g_string_append_printf(line, " and %zu more", names->count - NAMED_OMISSIONS);
	if (source->confined)
		g_string_append(line, " from this build. If you trust it, give --no-sandbox.");
	return g_string_free(line, FALSE);
}

/* The warnings of @object are saved inside the copy, so they are deleted with the objects. */
static char *warnings_path(const struct module_make *make, const char *object)
{
	g_autofree char *path = g_canonicalize_filename(object, make->dir);
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, path, -1);

	return g_build_filename(make->work, MODULE_TREE, ".messages", name, NULL);
}

/* Returns the text before the first progress line, and then each line's file and its messages. */
static char **split_steps(const struct module_make *make)
{
	g_autoptr(GRegex) step = regex_new(STEP_LINE);
	g_autofree char *text = g_strconcat("\n", make->result.out->str, "\n", NULL);

	return g_regex_split(step, text, 0);
}

static bool is_object(const char *file)
{
	return g_str_has_suffix(file, ".o") && !g_str_has_suffix(file, ".mod.o") &&
	       !g_str_has_suffix(file, ".module-common.o");
}

bool modbuild_log_remember(const struct module_make *make, GError **error)
{
	g_auto(GStrv) parts = split_steps(make);

	for (char **step = parts + 1; step[0] && step[1]; step += 2) {
		g_autofree char *path = warnings_path(make, step[0]);
		g_autofree char *folder = g_path_get_dirname(path);

		if (!is_object(step[0]))
			continue;
		if (!fs_make_dir(folder, error))
			return false;
		if (!g_file_set_contents_full(path, step[1], -1, G_FILE_SET_CONTENTS_NONE, 0644,
					      error))
			return false;
	}
	return true;
}

static void append_remembered(GString *text, const struct module_make *make, const char *object)
{
	g_autofree char *path = warnings_path(make, object);
	g_autofree char *messages = fs_read_text(path, NULL);

	g_string_append(text, messages ?: "");
}

/* Kbuild lists the objects of NAME.ko in NAME.mod. If there are several, it also links NAME.o. */
static void append_objects(GString *text, const struct module_make *make, const char *path)
{
	g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".ko"));
	g_autofree char *list_path = g_strconcat(stem, ".mod", NULL);
	g_autofree char *whole = g_strconcat(stem, ".o", NULL);
	g_autofree char *list = fs_read_text(list_path, NULL);
	g_auto(GStrv) objects = g_strsplit_set(list ?: "", "\n ", -1);
	bool has_whole = false;

	for (char **object = objects; *object; object++) {
		g_autofree char *name = g_path_get_basename(*object);

		has_whole |= g_str_equal(name, strrchr(whole, '/') + 1);
		if (**object)
			append_remembered(text, make, *object);
	}
	if (!has_whole)
		append_remembered(text, make, whole);
}

/* modpost names a module with or without its folder and its suffix. */
static bool names_module(const char *line, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *stem = g_regex_escape_string(name, (int)(strlen(name) - strlen(".ko")));
	g_autofree char *pattern =
		g_strdup_printf("[\\s/\\[]%s(\\.k?o\\b|: )|\\bmodule %s ", stem, stem);

	return regex_matches(pattern, line);
}

/* A line that names no module is about all of them. */
static void append_general(GString *text, const char *messages, const char *path,
			   const char *const *modules)
{
	text_for_each_line(line, messages) {
		bool names_any = false;

		for (const char *const *module = modules; *line && *module; module++)
			names_any |= names_module(line, *module);
		if (*line && (!names_any || names_module(line, path)))
			g_string_append_printf(text, "%s\n", line);
	}
}

char *modbuild_log_about(const struct module_make *make, const char *path,
			 const char *const *modules)
{
	g_autofree char *left_out = modbuild_log_left_out(make->source);
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(GStrv) parts = split_steps(make);

	append_general(text, parts[0], path, modules);
	append_objects(text, make, path);
	for (char **step = parts + 1; step[0] && step[1]; step += 2)
		if (!is_object(step[0]))
			append_general(text, step[1], path, modules);
	g_string_append(text, g_strchug(left_out));
	return g_strstrip(make_portable(make, text->str));
}

char *modbuild_log_undefined(const struct module_make *make)
{
	struct args found = capture_all(UNDEFINED_SYMBOL, make->result.out->str);
	g_auto(GStrv) names = args_finish(&found);

	return g_strjoinv(", ", names);
}

char *modbuild_log_symbol_lists(const struct module_make *make)
{
	g_auto(args) paths = capture_all(SYMBOL_LIST_LINE, make->result.out->str);
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < paths.count; i++) {
		const char *path = paths.words[i];
		g_autofree char *name = modsource_path_is_within(path, make->work) ?
						modsource_path_relative(path, make->dir) :
						g_strdup(path);

		g_string_append_printf(names, "%s\n", name);
	}
	return g_string_free(names, FALSE);
}
