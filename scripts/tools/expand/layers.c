// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/layers.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/json.h"
#include "scripts/tools/expand/token.h"

#define DEFINE "#define "
#define UNDEF "#undef "

/* Kbuild includes this header in every file, so its path shows where the kernel's source is. */
#define FIRST_HEADER "include/linux/compiler_types.h"

struct macro {
	const char *definition; /* what follows "#define " */
	const char *file; /* escaped as in a C string, without the quotes */
	unsigned int line;
};

/* The preprocessor's position in the source, according to its line markers. */
struct position {
	const char *file;
	unsigned int line;
	int depth; /* how many #include directives are open */
};

static char *macro_name(const char *definition)
{
	return g_strndup(definition, strcspn(definition, " ("));
}

/* Reads `# LINE "FILE" FLAGS`, where flag 1 enters a file and flag 2 comes back from one. */
static void read_marker(struct preprocessed *output, char *marker, struct position *position)
{
	char *open = strchr(marker, '"'), *close = strrchr(marker, '"');

	if (open == close)
		return;
	*close = '\0';
	position->line = g_ascii_strtoull(marker + 1, NULL, 10);
	position->file = open + 1;
	position->depth += g_str_has_prefix(close + 1, " 1") - g_str_has_prefix(close + 1, " 2");
	if (!output->top && g_str_has_suffix(open, FIRST_HEADER))
		output->top = g_strndup(open + 1, strlen(open + 1) - strlen(FIRST_HEADER));
}

static void read_line(struct preprocessed *output, const char *line,
		      const struct position *position)
{
	if (g_str_has_prefix(line, DEFINE SUBJECT_BEGIN)) {
		output->code = output->code ?: g_string_new(NULL);
	} else if (g_str_has_prefix(line, DEFINE)) {
		struct macro macro = {
			.definition = line + strlen(DEFINE),
			.file = position->file,
			.line = position->line,
		};

		g_hash_table_replace(output->macros, macro_name(macro.definition),
				     g_memdup2(&macro, sizeof(macro)));
	} else if (g_str_has_prefix(line, UNDEF)) {
		g_hash_table_remove(output->macros, line + strlen(UNDEF));
	} else if (*line != '#' && (output->code || !position->depth)) {
		g_string_append_printf(output->code ?: output->before, "%s ", line);
	}
}

void expand_preprocessed_read(struct preprocessed *output, char *text)
{
	struct position position = { .file = "" };
	char *line;

	*output = (struct preprocessed){
		.macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.before = g_string_new(NULL),
	};
	while ((line = strsep(&text, "\n")) && !g_str_has_prefix(line, DEFINE SUBJECT_END)) {
		if (g_str_has_prefix(line, "# ")) {
			read_marker(output, line, &position);
		} else {
			read_line(output, line, &position);
			position.line++;
		}
	}
}

void expand_preprocessed_clear(struct preprocessed *output)
{
	g_clear_pointer(&output->macros, g_hash_table_unref);
	g_free(output->top);
	if (output->before)
		g_string_free(output->before, TRUE);
	if (output->code)
		g_string_free(output->code, TRUE);
}

const char *expand_preprocessed_nearest(const struct preprocessed *output, const char *name)
{
	g_autofree void *names = g_hash_table_get_keys_as_array(output->macros, NULL);

	return text_nearest(name, names);
}

static char *negate(const char *condition)
{
	if (strpbrk(condition, " &|<>="))
		return g_strdup_printf("!(%s)", condition);
	return *condition == '!' ? g_strdup(condition + 1) : g_strconcat("!", condition, NULL);
}

/* Updates @open, the stack of the #if conditions that hold, for one directive. */
static void follow_directive(GPtrArray *open, const char *keyword, const char *condition)
{
	g_autofree char *ended = NULL;

	if (!g_str_has_prefix(keyword, "if") && open->len)
		ended = g_ptr_array_steal_index(open, open->len - 1);
	if (g_str_equal(keyword, "ifndef"))
		g_ptr_array_add(open, negate(condition));
	else if (g_str_equal(keyword, "else"))
		g_ptr_array_add(open, negate(ended ?: ""));
	else if (!g_str_equal(keyword, "endif"))
		g_ptr_array_add(open, g_strdup(condition));
}

/* Returns the #if conditions around @line that test MODULE or the kernel's configuration. */
static json_t *find_conditions(const char *path, unsigned int line)
{
	g_autoptr(GRegex) directive = regex_new(
		"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\\b[ \t]*(.*?)[ \t\r]*(/[/*].*|\\\\)?$");
	g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GMatchInfo) match = NULL;
	json_t *conditions = json_array();
	g_autofree char *text = fs_read_text(path, NULL);
	const char *end;

	if (!text)
		return conditions;
	for (end = text; line > 1 && strchr(end, '\n'); line--)
		end = strchr(end, '\n') + 1;
	for (g_regex_match_full(directive, text, end - text, 0, 0, &match, NULL);
	     g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *keyword = g_match_info_fetch(match, 1);
		g_autofree char *condition = g_match_info_fetch(match, 2);

		follow_directive(open, keyword, condition);
	}
	for (guint i = 0; i < open->len; i++)
		if (regex_matches("\\b(MODULE\\b|CONFIG_)", open->pdata[i]))
			json_array_append_new(conditions, json_text(open->pdata[i]));
	return conditions;
}

/* A kernel header is shown relative to the kernel's source or build folder. */
static char *shorten(const struct preprocessed *output, const struct macro *macro, const char *path,
		     const char *build_dir)
{
	g_autofree char *generated = g_strconcat(build_dir, "/", NULL);

	if (output->top && g_str_has_prefix(macro->file, output->top))
		return g_strcompress(macro->file + strlen(output->top));
	return g_strdup(g_str_has_prefix(path, generated) ? path + strlen(generated) : path);
}

static json_t *describe(const struct preprocessed *output, const struct macro_use *subject,
			const char *name, const struct macro *macro,
			const struct layer_places *places)
{
	g_autofree char *file = g_strcompress(macro->file);
	bool is_subject = !g_strcmp0(file, subject->path);
	g_autofree char *path =
		g_canonicalize_filename(file, is_subject ? NULL : places->compiler_dir);
	g_autofree char *shown = is_subject ? g_strdup(file) :
					      shorten(output, macro, path, places->build_dir);
	bool in_file = *file != '<'; /* as opposed to "<command-line>" and "<built-in>" */

	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", json_text(name), "definition",
			 json_text(macro->definition), "file", json_text(in_file ? shown : NULL),
			 "line", in_file ? json_integer(macro->line) : json_null(), "conditions",
			 find_conditions(path, macro->line));
}

/*
 * GCC's -dU option reports the first use of each macro, even if its name was pasted together. So
 * cpp gets only the definitions and the one use. The host's cpp does this for every kernel, because
 * Clang lacks the option.
 */
static char *list_used(const struct preprocessed *output, const char *use, const char *work_dir,
		       GError **error)
{
	g_autofree char *path = g_build_filename(work_dir, "use.c", NULL);
	g_autoptr(GString) source = g_string_new(NULL);
	struct process cpp = { .argv = ARGV("cpp", "-undef", "-nostdinc", "-w", "-P", "-dU",
					    path) };
	struct token token;
	GHashTableIter iter;
	char *used = NULL;
	void *macro;

	g_hash_table_iter_init(&iter, output->macros);
	while (g_hash_table_iter_next(&iter, NULL, &macro))
		g_string_append_printf(source, DEFINE "%s\n", ((struct macro *)macro)->definition);
	/* cpp reports the macros of each line in reverse, so the use must be a single line. */
	while (expand_token_next(&use, &token))
		g_string_append_printf(source, "%s%.*s", token.spaced ? " " : "", (int)token.length,
				       token.start);
	g_string_append_c(source, '\n');
	if (g_file_set_contents(path, source->str, (gssize)source->len, error))
		(void)process_check(&cpp, &used, error);
	unlink(path);
	return used;
}

json_t *expand_layers_find(const struct preprocessed *output, const struct macro_use *subject,
			   const struct layer_places *places, GError **error)
{
	g_autofree char *used =
		list_used(output, output->code ? subject->use : "", places->work_dir, error);
	json_t *layers = used ? json_array() : NULL;

	text_for_each_line(line, used) {
		g_autofree char *name =
			g_str_has_prefix(line, DEFINE) ? macro_name(line + strlen(DEFINE)) : NULL;
		const struct macro *macro = name ? g_hash_table_lookup(output->macros, name) : NULL;

		if (macro)
			json_array_insert_new(layers, 0,
					      describe(output, subject, name, macro, places));
	}
	return layers;
}
