// SPDX-License-Identifier: GPL-2.0
/* Reading a lesson. Documentation/recipes/course.md describes the format. */
#include "scripts/tools/lesson/lesson.h"

#include <string.h>
#include <sys/stat.h>

#include "scripts/lib/report/markdown.h"

#define LESSON_SIZE_LIMIT (1 << 20)

struct lesson_parser {
	struct lesson *lesson;
	int line; /* the line that an error message names */
	GString *section; /* the prose since the latest heading, as Markdown */
};

static void file_free(void *data)
{
	struct lesson_file *file = data;

	g_free(file->name);
	g_free(file->text);
	g_free(file);
}

static void hint_free(void *data)
{
	struct lesson_hint *hint = data;

	g_free(hint->symptom);
	g_free(hint->advice);
	g_free(hint);
}

static void item_clear(void *data)
{
	struct lesson_item *item = data;

	g_clear_pointer(&item->file, file_free);
	if (item->step) {
		g_free(item->step->command);
		g_clear_pointer(&item->step->host, lesson_host_command_free);
		lesson_expectation_clear(&item->step->expected);
		g_free(item->step);
	}
}

void lesson_free(struct lesson *lesson)
{
	g_free(lesson->path);
	g_free(lesson->name);
	g_free(lesson->title);
	g_array_unref(lesson->items);
	g_free(lesson->exercise.task);
	g_ptr_array_unref(lesson->exercise.skeleton);
	g_ptr_array_unref(lesson->exercise.solution);
	g_free(lesson->exercise.test);
	g_ptr_array_unref(lesson->exercise.hints);
	g_clear_pointer(&lesson->exercise.test_options, lesson_host_command_free);
	cmark_node_free(lesson->document);
	g_free(lesson);
}

static void add_item(struct lesson_parser *parser, struct lesson_item item)
{
	g_array_append_val(parser->lesson->items, item);
}

/* Returns the rest of @line after @prompt, or NULL if @line does not start with it. */
static const char *after_prompt(const char *line, const char *prompt)
{
	size_t length = strlen(prompt) - 1;

	line += strspn(line, " \t\n");
	return strncmp(line, prompt, length) ? NULL : line + length;
}

static bool has_prompt(const char *line)
{
	return after_prompt(line, HOST_PROMPT) || after_prompt(line, GUEST_PROMPT);
}

/* Reads the command that starts at *@lines, and moves *@lines to the command's last line. */
static struct lesson_step *parse_command(struct lesson_parser *parser, char ***lines,
					 GError **error)
{
	const char *on_host = after_prompt(**lines, HOST_PROMPT);
	GString *command = g_string_new(on_host ?: after_prompt(**lines, GUEST_PROMPT));
	struct lesson_step *step = g_new0(struct lesson_step, 1);

	step->line = parser->line;
	while (g_str_has_suffix(command->str, "\\") && (*lines)[1]) {
		g_string_append_printf(command, "\n%s", g_strchomp(*++*lines));
		parser->line++;
	}
	step->command = g_strstrip(g_string_free(command, FALSE));
	add_item(parser, (struct lesson_item){ .step = step });
	parser->lesson->steps++;
	if (!on_host)
		return step;
	step->host = lesson_host_command_parse(step->command, error);
	return step->host ? step : NULL;
}

/* Returns the rest of @text after its first @count words. */
static const char *after_words(const char *text, unsigned int count)
{
	while (count--) {
		text += strcspn(text, " \t");
		text += strspn(text, " \t");
	}
	return text;
}

static bool parse_steps(struct lesson_parser *parser, const char *condition, const char *text,
			GError **error)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	struct lesson_step *step = NULL;

	if (condition && !*condition)
		return fail(
			error, STATUS_USAGE,
			"'if' needs a guest command\nFor example: console if test -e /proc/keys");
	for (char **line = lines; *line; line++) {
		parser->line++;
		if (has_prompt(g_strchomp(*line))) {
			step = parse_command(parser, &line, error);
			if (!step)
				return false;
			step->condition = condition;
		} else if (step) {
			lesson_expectation_add(&step->expected, *line);
		} else if (**line) {
			return fail(error, STATUS_USAGE,
				    "a console block must start with '" HOST_PROMPT
				    "' or '" GUEST_PROMPT
				    "'\nIf the block is only to be shown, mark it as sh or text.");
		}
	}
	return true;
}

static bool parse_file(struct lesson_parser *parser, const char *name, const char *role,
		       const char *text, GError **error)
{
	struct lesson_exercise *exercise = &parser->lesson->exercise;
	struct lesson_file *file;

	if (role && !g_str_equal(role, "skeleton") && !g_str_equal(role, "solution"))
		return fail(error, STATUS_USAGE,
			    "only 'skeleton' or 'solution' may follow a file's name, not '%s'",
			    role);
	if (!lesson_host_file_check(name, text, error))
		return false;

	file = g_new(struct lesson_file, 1);
	*file = (struct lesson_file){ .name = g_strdup(name), .text = g_strdup(text) };
	if (!role) {
		add_item(parser, (struct lesson_item){ .file = file });
	} else if (g_str_equal(role, "solution")) {
		g_ptr_array_add(exercise->solution, file);
	} else {
		g_ptr_array_add(exercise->skeleton, file);
		if (!exercise->task)
			exercise->task = g_strdup(parser->section->str);
	}
	return true;
}

static bool is_steps(cmark_node *node)
{
	return cmark_node_get_type(node) == CMARK_NODE_CODE_BLOCK &&
	       (g_regex_match_simple("^console($|\\s+if\\b)", cmark_node_get_fence_info(node),
				     G_REGEX_RAW, 0) ||
		has_prompt(cmark_node_get_literal(node)));
}

/* Steps inside a list or a quotation would never be played, so they are an error. */
static bool check_nested(struct lesson_parser *parser, cmark_node *node, GError **error)
{
	cmark_iter *iter = cmark_iter_new(node);
	cmark_node *steps = NULL;

	while (!steps && cmark_iter_next(iter) != CMARK_EVENT_DONE)
		if (is_steps(cmark_iter_get_node(iter)))
			steps = cmark_iter_get_node(iter);
	cmark_iter_free(iter);
	if (!steps)
		return true;
	parser->line = cmark_node_get_start_line(steps);
	return fail(
		error, STATUS_USAGE,
		"steps cannot be inside a list or a quotation\nMove the block to the left margin.");
}

static bool parse_prose(struct lesson_parser *parser, cmark_node *node, GError **error)
{
	g_autofree char *markdown = NULL;

	if (!check_nested(parser, node, error))
		return false;
	markdown = cmark_render_commonmark(node, CMARK_OPT_DEFAULT, 0);
	if (cmark_node_get_type(node) == CMARK_NODE_HEADING)
		g_string_truncate(parser->section, 0);
	g_string_append_printf(parser->section, "%s%s", parser->section->len ? "\n" : "", markdown);
	if (cmark_node_get_heading_level(node) == 1 && !parser->lesson->title)
		parser->lesson->title = markdown_plain_text(node);
	add_item(parser, (struct lesson_item){ .prose = node });
	return true;
}

static bool parse_test(struct lesson_exercise *exercise, char **options, const char *text,
		       GError **error)
{
	g_autofree char *joined = g_strjoinv(" ", options);
	/* `modlab autoload` takes all three options, so its rules can check their values. */
	g_autofree char *command = g_strconcat("modlab autoload ", joined, NULL);

	if (exercise->test)
		return fail(error, STATUS_USAGE,
			    "a lesson has only one test\nJoin the two blocks.");
	if (!g_regex_match_simple("^(--(kernel|profile|device) \\S+ ?)*$", joined, G_REGEX_RAW, 0))
		return fail(error, STATUS_USAGE,
			    "a test takes only --kernel, --profile and --device, not '%s'", joined);
	exercise->test = g_strdup(text);
	exercise->test_options = lesson_host_command_parse(command, error);
	return exercise->test_options;
}

static bool parse_hint(struct lesson_exercise *exercise, const char *symptom, const char *text,
		       GError **error)
{
	struct lesson_hint *hint;

	if (!*symptom)
		return fail(
			error, STATUS_USAGE,
			"'hint' needs some text of the finding that it is for\nFor example: text hint init-crashes");
	hint = g_new(struct lesson_hint, 1);
	hint->symptom = g_strdup(symptom);
	hint->advice = g_strstrip(g_strdelimit(g_strdup(text), "\n", ' '));
	g_ptr_array_add(exercise->hints, hint);
	return true;
}

/*
 * A fenced block is marked "LANGUAGE", "LANGUAGE FILE [ROLE]", "console if COMMAND", "sh test
 * [OPTION]..." or "text hint SYMPTOM".
 */
static bool parse_block(struct lesson_parser *parser, cmark_node *node, GError **error)
{
	const char *fence = cmark_node_get_fence_info(node) ?: "";
	g_auto(GStrv) info = g_regex_split_simple("[ \t]+", fence, 0, 0);
	const char *kind = info[0] ? info[1] : NULL;
	const char *rest = after_words(fence, 2);
	const char *text = cmark_node_get_literal(node);

	parser->line = cmark_node_get_start_line(node);
	if (is_steps(node))
		return parse_steps(parser, g_strcmp0(kind, "if") ? NULL : rest, text, error);
	if (!kind)
		return parse_prose(parser, node, error);
	if (g_str_equal(kind, "test"))
		return parse_test(&parser->lesson->exercise, info + 2, text, error);
	if (g_str_equal(kind, "hint"))
		return parse_hint(&parser->lesson->exercise, rest, text, error);
	return parse_file(parser, kind, info[2], text, error);
}

static bool check_whole(const struct lesson *lesson, GError **error)
{
	const struct lesson_exercise *exercise = &lesson->exercise;

	if (!lesson->title)
		return fail(error, STATUS_USAGE, "%s has no title\nStart it with a '# ' heading.",
			    lesson->path);
	if (!lesson->steps)
		return fail(error, STATUS_USAGE,
			    "%s has no steps to play\nAdd a console block with a '" GUEST_PROMPT
			    "' command.",
			    lesson->path);
	if (!exercise->skeleton->len && (exercise->solution->len || exercise->test))
		return fail(
			error, STATUS_USAGE,
			"%s has an exercise without a skeleton\nAdd a block marked 'c NAME.c skeleton'.",
			lesson->path);
	return true;
}

static char *read_text(const char *path, GError **error)
{
	g_autofree char *text = NULL;
	struct stat info;
	gsize size;

	if (stat(path, &info)) {
		fail_errno(error, STATUS_USAGE, "cannot read the lesson %s", path);
		return NULL;
	}
	if (!S_ISREG(info.st_mode) || info.st_size > LESSON_SIZE_LIMIT) {
		fail(error, STATUS_USAGE,
		     "%s is not a lesson\nA lesson is a Markdown file of up to 1 MB.", path);
		return NULL;
	}
	if (!g_file_get_contents(path, &text, &size, error)) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	if (memchr(text, '\0', size)) {
		fail(error, STATUS_USAGE, "%s is not UTF-8 text\nSave it as UTF-8.", path);
		return NULL;
	}
	return g_utf8_make_valid(text, -1);
}

static struct lesson *lesson_new(const char *path, const char *text)
{
	struct lesson *lesson = g_new0(struct lesson, 1);
	g_autofree char *base = g_path_get_basename(path);
	char *name;

	lesson->number = g_ascii_strtoull(base, &name, 10);
	name = lesson->number && *name == '-' ? name + 1 : base;
	if (g_str_has_suffix(name, ".md"))
		*strrchr(name, '.') = '\0';
	lesson->name = g_strdup(name);
	lesson->path = g_strdup(path);
	lesson->items = g_array_new(FALSE, FALSE, sizeof(struct lesson_item));
	g_array_set_clear_func(lesson->items, item_clear);
	lesson->exercise.skeleton = g_ptr_array_new_with_free_func(file_free);
	lesson->exercise.solution = g_ptr_array_new_with_free_func(file_free);
	lesson->exercise.hints = g_ptr_array_new_with_free_func(hint_free);
	lesson->document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
	return lesson;
}

struct lesson *lesson_load(const char *path, GError **error)
{
	g_autoptr(GString) section = g_string_new(NULL);
	g_autofree char *text = read_text(path, error);
	g_autoptr(lesson_text) lesson = text ? lesson_new(path, text) : NULL;
	struct lesson_parser parser = { .lesson = lesson, .section = section };

	if (!lesson)
		return NULL;
	for (cmark_node *node = cmark_node_first_child(lesson->document); node;
	     node = cmark_node_next(node)) {
		if (!parse_block(&parser, node, error)) {
			g_prefix_error(error, "%s:%d: ", path, parser.line);
			return NULL;
		}
	}
	return check_whole(lesson, error) ? g_steal_pointer(&lesson) : NULL;
}
