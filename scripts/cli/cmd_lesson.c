// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "scripts/cli/command.h"
#include "scripts/cli/playing.h"
#include "scripts/cli/shell.h"
#include "scripts/cli/view/findings.h"
#include "scripts/lib/report/json.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/lesson/exercise.h"
#include "scripts/tools/lesson/grade.h"
#include "scripts/tools/lesson/player.h"

static struct {
	gboolean list, all, grade, no_pause, no_sandbox;
	char *start, *solution;
} typed;

static const GOptionEntry lesson_options[] = {
	{ "list", 0, 0, G_OPTION_ARG_NONE, &typed.list,
	  "List the lessons, or those in the folders given", NULL },
	{ "all", 0, 0, G_OPTION_ARG_NONE, &typed.all, "Play all lessons, or those given, as a test",
	  NULL },
	{ "no-pause", 0, 0, G_OPTION_ARG_NONE, &typed.no_pause,
	  "Do not wait for a key before each step", NULL },
	{ "start", 0, 0, G_OPTION_ARG_FILENAME, &typed.start,
	  "Write the exercise's skeleton to a new folder", "DIR" },
	{ "solution", 0, 0, G_OPTION_ARG_FILENAME, &typed.solution,
	  "Write its reference solution to a new folder", "DIR" },
	{ "grade", 0, 0, G_OPTION_ARG_NONE, &typed.grade,
	  "Grade the folders that follow the lesson's name", NULL },
	{ "no-sandbox", 0, 0, G_OPTION_ARG_NONE, &typed.no_sandbox,
	  "Trust the Makefiles of those folders", NULL },
	{},
};

/* Quotes @word if the user would have to quote it in a shell. */
static char *quote_if_needed(const char *word)
{
	return g_regex_match_simple("^[\\w./+-]+$", word, G_REGEX_RAW, 0) ? g_strdup(word) :
									    g_shell_quote(word);
}

static void print_list(const GPtrArray *lessons, bool own)
{
	int width = 0;

	for (guint i = 0; i < lessons->len; i++)
		width = MAX(width, (int)strlen(((struct lesson *)lessons->pdata[i])->name));
	for (guint i = 0; i < lessons->len; i++) {
		const struct lesson *lesson = lessons->pdata[i];

		terminal_print(stdout, STYLE_DIM, "%2.0u  ", lesson->number);
		terminal_print(stdout, STYLE_BOLD, "%-*s", width, lesson->name);
		terminal_print(stdout, STYLE_PLAIN, "  %s\n", lesson->title);
	}
	if (own)
		printf("\nPlay one by its name or number: modlab lesson 1\n");
}

static void print_list_json(const GPtrArray *lessons)
{
	json_t *list = json_array();

	for (guint i = 0; i < lessons->len; i++) {
		const struct lesson *lesson = lessons->pdata[i];

		json_array_append_new(list,
				      json_pack("{s:o, s:o, s:o, s:i, s:b}", "name",
						json_text(lesson->name), "title",
						json_text(lesson->title), "file",
						json_text(lesson->path), "steps", lesson->steps,
						"exercise", lesson->exercise.skeleton->len > 0));
	}
	json_print(stdout, json_pack("{s:o}", "lessons", list));
}

static int run_many(const struct options *options, char **args, GError **error)
{
	g_autoptr(GPtrArray) lessons = lesson_collect(ARGV_OF(args), error);

	if (!lessons)
		return STATUS_USAGE;
	if (typed.all)
		return cli_play_unattended(lessons, options);
	if (cli_output_format() == FORMAT_JSON)
		print_list_json(lessons);
	else
		print_list(lessons, !args[0]);
	return STATUS_OK;
}

static int hand_out(const struct lesson *lesson, const char *word, GError **error)
{
	const char *dir = typed.start ?: typed.solution;
	g_autofree char *path = g_path_is_absolute(dir) || *dir == '.' ?
					g_strdup(dir) :
					g_strconcat("./", dir, NULL);
	g_autofree char *folder = quote_if_needed(path);
	g_autofree char *name = quote_if_needed(word);

	if (!lesson_exercise_write(lesson, dir, typed.solution, error)) {
		fail_as(error, STATUS_USAGE);
		return STATUS_USAGE;
	}
	terminal_print(stdout, STYLE_PLAIN, "%s\n", lesson->exercise.task);
	for (guint i = 0; i < lesson->exercise.skeleton->len; i++) {
		const struct lesson_file *file = lesson->exercise.skeleton->pdata[i];
		g_autofree char *written = g_build_filename(dir, file->name, NULL);

		terminal_print(stdout, STYLE_PLAIN, "%s  %s\n",
			       typed.start ? "Edit it:  " : "Read it:  ", written);
	}
	terminal_print(stdout, STYLE_PLAIN,
		       "Try it:     modlab shell -m %s\nGrade it:   modlab lesson %s --grade %s\n"
		       "The folder's README.md has the task, and the script that grades it.\n",
		       folder, name, folder);
	return STATUS_OK;
}

static int grade(const struct lesson *lesson, const struct options *options, char **dirs,
		 GError **error)
{
	const struct host_command *test_options = lesson->exercise.test_options;
	g_auto(args) devices = lesson_host_command_values(test_options, "--device");
	g_autofree char *script = lesson_grade_script(&lesson->exercise);
	const struct check_request request = {
		.modules = ARGV_OF(dirs),
		.devices = devices.words,
		.script_text = script,
		.no_sandbox = typed.no_sandbox,
	};
	struct options chosen = *options;
	g_autoptr(GPtrArray) results = NULL;
	g_autoptr(kernel) kernel = NULL;

	/* check_modules() would look for a missing folder among the kernel's own modules. */
	for (char **dir = dirs; *dir; dir++)
		if (!g_file_test(*dir, G_FILE_TEST_EXISTS))
			return fail(
				error, STATUS_USAGE,
				"there is no %s to grade\nUse --start to write the exercise to a folder.",
				*dir);
	chosen.kernel = lesson_player_kernel(test_options, options);
	kernel = kernel_open(&chosen.kernel, error);
	results = kernel ? check_modules(kernel, &chosen, &request, error) : NULL;
	if (!results)
		return STATUS_UNTESTABLE;
	for (guint i = 0; i < results->len; i++)
		lesson_grade_judge(&lesson->exercise, results->pdata[i]);
	return cli_check_report(kernel, results);
}

static int play(const struct lesson *lesson, const char *word, const struct options *options,
		GError **error)
{
	int status = cli_play_lesson(lesson, options, !typed.no_pause && cli_shell_has_terminal(),
				     error);
	g_autofree char *name = quote_if_needed(word);
	g_autofree char *folder = quote_if_needed(lesson->name);

	if (!status && lesson->exercise.skeleton->len)
		terminal_print(stdout, STYLE_PLAIN,
			       "To get the exercise's files: modlab lesson %s --start %s\n", name,
			       folder);
	return status;
}

static bool check_usage(const struct options *options, char **args, GError **error)
{
	bool many = typed.list || typed.all;
	bool one = typed.grade || typed.start || typed.solution;

	if (typed.list + typed.all + typed.grade + !!typed.start + !!typed.solution > 1)
		return fail(error, STATUS_USAGE,
			    "give only one of --list, --all, --start, --solution and --grade");
	if (one && !args[0])
		return fail(error, STATUS_USAGE,
			    "name the lesson, as in `modlab lesson 1 --start DIR`");
	if (typed.grade && !args[1])
		return fail(
			error, STATUS_USAGE,
			"--grade needs a lesson and then folders\nFor example: modlab lesson 1 --grade ./my-answer");
	if (!many && !typed.grade && args[0] && args[1])
		return fail(error, STATUS_USAGE,
			    "'%s' is one argument too many\nTo play several lessons, add --all.",
			    args[1]);
	if (!typed.grade && cli_output_format() != FORMAT_TEXT &&
	    (cli_output_format() != FORMAT_JSON || (!many && args[0])))
		return fail(
			error, STATUS_USAGE,
			"--format needs --grade; --format json also works with --list and --all");
	return true;
}

static int run_lesson(const struct options *options, char **args, GError **error)
{
	g_autoptr(lesson_text) lesson = NULL;

	if (!check_usage(options, args, error))
		return STATUS_USAGE;
	if (typed.list || typed.all || !args[0])
		return run_many(options, args, error);
	lesson = lesson_find(args[0], error);
	if (!lesson)
		return STATUS_USAGE;
	if ((typed.start || typed.solution || typed.grade) && !lesson->exercise.skeleton->len)
		return fail(error, STATUS_USAGE, "%s has no exercise", lesson->path);
	if (typed.start || typed.solution)
		return hand_out(lesson, args[0], error);
	if (typed.grade)
		return grade(lesson, options, args + 1, error);
	return play(lesson, args[0], options, error);
}

static const struct command lesson_command = {
	.name = "lesson",
	.order = 40,
	.arguments = "[NAME | NUMBER | FILE.md] [DIR...]",
	.summary = "Play a lesson on a real kernel, and grade its exercise",
	.examples = "  modlab lesson --list\n"
		    "  modlab lesson 1\n"
		    "  modlab lesson 1 --start my-answer\n"
		    "  modlab lesson 1 --grade my-answer\n"
		    "  modlab lesson parameters --grade class/* --format html > grades.html\n"
		    "  modlab lesson --all ./my-lessons\n",
	.shared = OPTIONS_KERNEL | OPTIONS_GUEST,
	.formats = FORMAT_TEXT | FORMAT_JSON | FORMAT_JUNIT | FORMAT_HTML,
	.options = lesson_options,
	.run = run_lesson,
};
COMMAND(lesson_command);
