// SPDX-License-Identifier: GPL-2.0
/* Playing one lesson for a reader, with pauses. */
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

/* A pause needs three lines: a blank one, the command, and the question. */
#define PAUSE_LINES 3

/* A heading needs this many lines below it, so that it does not end the screen. */
#define SECTION_LINES 6

/* This escape sequence moves up to the question that was just answered, and erases it. */
#define ERASE_QUESTION "\033[A\033[K"

struct playback {
	const struct lesson *lesson;
	const struct options *options;
	struct lesson_player *player;
	bool pausing;
	bool quit;
	bool explored; /* the reader has been in the guest, and may have changed it */
	unsigned int unread; /* lines printed since the last pause */
	unsigned int played;
	unsigned int unplayed; /* steps that are meant for other kernels */
	const char *announced; /* the condition of the last block that was marked "Not run" */
	unsigned int differences;
};

/* Returns the answer's first letter in lower case: '\0' if it is empty, 'q' at the end of input. */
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

static bool explore(struct playback *playback, GError **error)
{
	struct vm *guest = lesson_player_guest(playback->player, error);
	g_autoptr(GError) loss = NULL;

	if (!guest)
		return false;
	terminal_print(stdout, STYLE_DIM,
		       "You are root in the lesson's guest. `exit` goes back to the lesson.\n");
	fflush(stdout);
	playback->explored = true;
	(void)cli_shell_interact(guest, 0, &loss);
	if (loss) {
		terminal_print(stdout, STYLE_WARNING, "%s\nThe lesson goes on in a fresh guest.\n",
			       g_strchomp(loss->message));
		lesson_player_drop_guest(playback->player);
	}
	return true;
}

/* Waits until the reader wants to go on, or to quit. */
static bool pause_for(struct playback *playback, const struct lesson_step *next, GError **error)
{
	g_autofree char *question =
		g_strdup_printf("  [%u/%u] Enter %s, s opens a shell in the guest, q quits:",
				playback->played + playback->unplayed + !!next,
				playback->lesson->steps, next ? "runs it" : "goes on");
	char answer;

	playback->unread = 0;
	while (playback->pausing && (answer = ask(question))) {
		playback->quit = answer == 'q';
		if (playback->quit)
			break;
		if (answer != 's')
			continue;
		if (!explore(playback, error))
			return false;
		if (next)
			cli_transcript_print_command(stdout, next);
	}
	return true;
}

/* Prints an item without running it. */
static void print_item(FILE *stream, const struct lesson_item *item)
{
	unsigned int width = MIN(terminal_width(stdout, PROSE_WIDTH), PROSE_WIDTH) - 1;

	if (item->prose) {
		markdown_print(stream, item->prose, width);
	} else if (item->file) {
		terminal_print(stream, STYLE_DIM, "  The file %s:\n", item->file->name);
		markdown_print_code(stream, item->file->text);
	} else {
		cli_transcript_print_unplayed(stream, item->step);
	}
}

static unsigned int count_lines(const struct lesson_item *item)
{
	g_autofree char *text = NULL;
	unsigned int lines = 0;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return 0;
	print_item(stream, item);
	fclose(stream);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	return lines;
}

/* Pauses if @lines more lines would scroll away text that the reader has not seen yet. */
static bool make_room(struct playback *playback, unsigned int lines, GError **error)
{
	bool fits = playback->unread + lines + PAUSE_LINES <= terminal_height(stdout);

	return fits || playback->unread <= PAUSE_LINES || pause_for(playback, NULL, error);
}

static bool show_unplayed(struct playback *playback, const struct lesson_item *item, GError **error)
{
	bool starts_block = item->step->condition != playback->announced;
	unsigned int lines = starts_block + count_lines(item);

	if (!make_room(playback, lines, error))
		return false;
	if (playback->quit)
		return true;
	if (starts_block)
		terminal_print(
			stdout, STYLE_WARNING,
			"  Not run: this kernel differs. Other kernels give these results.\n");
	print_item(stdout, item);
	playback->announced = item->step->condition;
	playback->unread += lines;
	playback->unplayed++;
	return true;
}

/* The step may say "lab" while the user's --kernel has turned that into "lab:6.1". */
static void note_other_kernel(const struct playback *playback, const struct lesson_step *step)
{
	const char *named = lesson_host_command_value(step->host, "--kernel");
	const char *used = lesson_player_kernel(step->host, playback->options).spec;

	if (named && !g_str_equal(named, used))
		terminal_print(stdout, STYLE_DIM, "  (with --kernel %s)\n", used);
}

static bool show_played(struct playback *playback, const struct lesson_step *step, GError **error)
{
	g_autofree char *difference = NULL;
	g_auto(observation) seen = {};

	cli_transcript_print_command(stdout, step);
	note_other_kernel(playback, step);
	if (!pause_for(playback, step, error))
		return false;
	if (playback->quit)
		return true;
	fflush(stdout);
	if (!lesson_player_run(playback->player, step, &seen, error))
		return false;
	playback->played++;
	if (step->host && step->host->starts_guest)
		playback->explored = false;
	playback->unread = 1 + cli_transcript_print_result(stdout, &seen);

	difference = lesson_expectation_check(&step->expected, &seen);
	if (difference && playback->explored) {
		terminal_print(stdout, STYLE_WARNING,
			       "The lesson %s. Your commands in the guest may be the cause.\n",
			       difference);
	} else if (difference) {
		terminal_print(stdout, STYLE_BAD, "%s:%d: %s\n", playback->lesson->path, step->line,
			       difference);
		playback->differences++;
	}
	return true;
}

static bool show_step(struct playback *playback, const struct lesson_item *item, GError **error)
{
	bool applies;

	if (!lesson_player_test_condition(playback->player, item->step, &applies, error))
		return false;
	return applies ? show_played(playback, item->step, error) :
			 show_unplayed(playback, item, error);
}

static bool show_item(struct playback *playback, guint index, GError **error)
{
	const struct lesson_item *item = lesson_item_at(playback->lesson, index);
	unsigned int lines, needed;

	if (item->step) {
		if (!show_step(playback, item, error)) {
			g_prefix_error(error, "%s:%d: ", playback->lesson->path, item->step->line);
			return false;
		}
		if (index + 1 == playback->lesson->items->len || !item[1].step)
			putchar('\n');
		return true;
	}
	if (item->file)
		lesson_player_add_file(playback->player, item->file);

	lines = count_lines(item);
	needed = lines + (cmark_node_get_heading_level(item->prose) ? SECTION_LINES : 0);
	if (lines && !make_room(playback, needed, error))
		return false;
	if (lines && !playback->quit) {
		print_item(stdout, item);
		putchar('\n');
		playback->unread += lines + 1;
	}
	return true;
}

int cli_play_lesson(const struct lesson *lesson, const struct options *options, bool pausing,
		    GError **error)
{
	g_auto(GStrv) words = cli_options_guest_words(options);
	g_autoptr(lesson_player) player = lesson_player_new(options, ARGV_OF(words));
	struct playback playback = {
		.lesson = lesson,
		.options = options,
		.player = player,
		.pausing = pausing,
	};

	if (lesson_player_announce_build(lesson, options) && pausing)
		playback.quit = ask("Enter starts, q quits:") == 'q';
	for (guint i = 0; i < lesson->items->len && !playback.quit; i++)
		if (!show_item(&playback, i, error))
			return STATUS_FAILED;
	if (playback.differences) {
		fail(error, STATUS_FAILED, "%u of %u steps did not go as %s says",
		     playback.differences, playback.played, lesson->path);
		return STATUS_FAILED;
	}
	if (playback.quit)
		return STATUS_OK;
	if (playback.unplayed)
		terminal_print(
			stdout, STYLE_GOOD,
			"%u of %u steps were run and checked. The rest are for other kernels.\n",
			playback.played, lesson->steps);
	else
		terminal_print(stdout, STYLE_GOOD,
			       "All %u steps were run on a real kernel and checked.\n",
			       playback.played);
	return STATUS_OK;
}
