// SPDX-License-Identifier: GPL-2.0
/* One lesson, for someone to watch. */
#include "scripts/cli/playing.h"

#include <string.h>

#include "scripts/cli/options.h"
#include "scripts/cli/shell.h"
#include "scripts/cli/view/transcript.h"
#include "scripts/lib/report/markdown.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/lib/report/width.h"
#include "scripts/tools/lesson/player.h"

#define PROSE_WIDTH 80

/* The lines that a pause needs: a blank one, a command and the question. */
#define PAUSE_LINES 3

/* A heading is not left at the bottom of the screen: it needs this many lines below it. */
#define SECTION_LINES 6

/* Moves up over the question that has just been answered, and erases it. */
#define ERASE_QUESTION "\033[A\033[K"

struct showing {
	const struct lesson *lesson;
	const struct options *options;
	struct player *player;
	bool pausing;
	bool quit;
	bool explored; /* the reader has been in the guest, and may have changed it */
	unsigned int unread; /* lines printed since the last pause */
	unsigned int played;
	unsigned int unplayed; /* steps that are meant for other kernels */
	const char *announced; /* the condition of the last block that was said not to be run */
	unsigned int differences;
};

/* The first letter of the answer in lower case, '\0' for none, and 'q' at the end of the input. */
static char ask(const char *question)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	terminal_print(stdout, STYLE_DIM, "%s ", question);
	fflush(stdout);
	if (getline(&line, &size, stdin) < 0) {
		putchar('\n');
		return 'q';
	}
	if (g_strcmp0(g_getenv("TERM"), "dumb"))
		fputs(ERASE_QUESTION, stdout);
	return g_ascii_tolower(*g_strstrip(line));
}

static bool explore(struct showing *showing, GError **error)
{
	struct vm *guest = lesson_player_guest(showing->player, error);
	g_autoptr(GError) loss = NULL;

	if (!guest)
		return false;
	terminal_print(stdout, STYLE_DIM,
		       "You are root in the lesson's guest. `exit` goes back to the lesson.\n");
	fflush(stdout);
	showing->explored = true;
	(void)cli_shell_interact(guest, 0, &loss);
	if (loss) {
		terminal_print(stdout, STYLE_WARNING, "%s\nThe lesson goes on in a fresh guest.\n",
			       g_strchomp(loss->message));
		lesson_player_drop_guest(showing->player);
	}
	return true;
}

/* Waits until the reader wants to go on, or to quit. */
static bool pause_for(struct showing *showing, const struct lesson_step *next, GError **error)
{
	g_autofree char *question =
		g_strdup_printf("  [%u/%u] Enter %s, s opens a shell in the guest, q quits:",
				showing->played + showing->unplayed + !!next,
				showing->lesson->steps, next ? "runs it" : "goes on");
	char answer;

	showing->unread = 0;
	while (showing->pausing && (answer = ask(question))) {
		showing->quit = answer == 'q';
		if (showing->quit)
			break;
		if (answer != 's')
			continue;
		if (!explore(showing, error))
			return false;
		if (next)
			cli_transcript_print_command(stdout, next);
	}
	return true;
}

typedef void (*print_fn)(FILE *stream, const void *what);

static void print_result(FILE *stream, const void *seen)
{
	cli_transcript_print_result(stream, seen);
}

static void print_unplayed(FILE *stream, const void *step)
{
	cli_transcript_print_unplayed(stream, step);
}

static void print_text_item(FILE *stream, const void *data)
{
	unsigned int width = MIN(terminal_width(stdout, PROSE_WIDTH), PROSE_WIDTH) - 1;
	const struct lesson_item *item = data;

	if (item->prose) {
		markdown_print(stream, item->prose, width);
	} else if (item->file) {
		terminal_print(stream, STYLE_DIM, "  The file %s:\n", item->file->name);
		markdown_print_code(stream, item->file->text);
	}
}

static unsigned int count_lines(print_fn print, const void *what)
{
	g_autofree char *text = NULL;
	unsigned int lines = 0;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return 0;
	print(stream, what);
	fclose(stream);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	return lines;
}

/* Pauses first if @lines more would scroll away something that could not be read yet. */
static bool make_room(struct showing *showing, unsigned int lines, GError **error)
{
	bool fits = showing->unread + lines + PAUSE_LINES <= terminal_height(stdout);

	return fits || showing->unread <= PAUSE_LINES || pause_for(showing, NULL, error);
}

static bool show_unplayed(struct showing *showing, const struct lesson_step *step, GError **error)
{
	bool starts_block = step->condition != showing->announced;
	unsigned int lines = starts_block + count_lines(print_unplayed, step);

	if (!make_room(showing, lines, error))
		return false;
	if (showing->quit)
		return true;
	if (starts_block)
		terminal_print(stdout, STYLE_WARNING,
			       "  Not run: this kernel differs. This is what others do.\n");
	cli_transcript_print_unplayed(stdout, step);
	showing->announced = step->condition;
	showing->unread += lines;
	showing->unplayed++;
	return true;
}

/* The lesson says "lab" where the user's choice of a series makes that "lab:6.1". */
static void note_other_kernel(const struct showing *showing, const struct lesson_step *step)
{
	const char *named = step->host ? lesson_host_command_value(step->host, "--kernel") : NULL;
	const char *used = lesson_player_kernel(step->host, showing->options).spec;

	if (named && !g_str_equal(named, used))
		terminal_print(stdout, STYLE_DIM, "  (with --kernel %s)\n", used);
}

static bool show_played(struct showing *showing, const struct lesson_step *step, GError **error)
{
	g_autofree char *difference = NULL;
	g_auto(observation) seen = {};

	cli_transcript_print_command(stdout, step);
	note_other_kernel(showing, step);
	if (!pause_for(showing, step, error))
		return false;
	if (showing->quit)
		return true;
	fflush(stdout);
	if (!lesson_player_run(showing->player, step, &seen, error))
		return false;
	showing->played++;
	if (step->host && step->host->starts_guest)
		showing->explored = false;
	showing->unread = 1 + count_lines(print_result, &seen);
	cli_transcript_print_result(stdout, &seen);

	difference = lesson_expectation_check(&step->expected, &seen);
	if (difference && showing->explored) {
		terminal_print(stdout, STYLE_WARNING,
			       "The lesson %s. What you did in the guest may be why.\n",
			       difference);
	} else if (difference) {
		terminal_print(stdout, STYLE_BAD, "%s:%d: %s\n", showing->lesson->path, step->line,
			       difference);
		showing->differences++;
	}
	return true;
}

static bool show_step(struct showing *showing, const struct lesson_step *step, GError **error)
{
	bool applies;

	if (!lesson_player_test_condition(showing->player, step, &applies, error))
		return false;
	return applies ? show_played(showing, step, error) : show_unplayed(showing, step, error);
}

static bool show_item(struct showing *showing, guint index, GError **error)
{
	const GArray *items = showing->lesson->items;
	const struct lesson_item *item = &g_array_index(items, struct lesson_item, index);
	unsigned int lines, needed;

	if (item->step) {
		if (!show_step(showing, item->step, error)) {
			g_prefix_error(error, "%s:%d: ", showing->lesson->path, item->step->line);
			return false;
		}
		if (index + 1 == items->len || !item[1].step)
			putchar('\n');
		return true;
	}
	if (item->file)
		lesson_player_add_file(showing->player, item->file);

	lines = count_lines(print_text_item, item);
	needed = lines + (cmark_node_get_heading_level(item->prose) ? SECTION_LINES : 0);
	if (lines && !make_room(showing, needed, error))
		return false;
	if (lines && !showing->quit) {
		print_text_item(stdout, item);
		putchar('\n');
		showing->unread += lines + 1;
	}
	return true;
}

int cli_play_lesson(const struct lesson *lesson, const struct options *options, bool pausing,
		    GError **error)
{
	g_autoptr(lesson_player)
		player = lesson_player_new(options, cli_options_guest_words(options));
	struct showing showing = {
		.lesson = lesson,
		.options = options,
		.player = player,
		.pausing = pausing,
	};

	if (cli_announce_build(lesson, options) && pausing && ask("Enter starts, q quits:") == 'q')
		return STATUS_OK;
	for (guint i = 0; i < lesson->items->len && !showing.quit; i++)
		if (!show_item(&showing, i, error))
			return STATUS_FAILED;
	if (showing.differences) {
		fail(error, STATUS_FAILED, "%u of %u steps did not go as %s says",
		     showing.differences, showing.played, lesson->path);
		return STATUS_FAILED;
	}
	if (showing.quit)
		return STATUS_OK;
	if (showing.unplayed)
		terminal_print(
			stdout, STYLE_GOOD,
			"%u of %u steps were run and checked. The rest are for other kernels.\n",
			showing.played, lesson->steps);
	else
		terminal_print(stdout, STYLE_GOOD,
			       "All %u steps were run on a real kernel and checked.\n",
			       showing.played);
	return STATUS_OK;
}
