// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/terminal.h"

#include <stdbool.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "scripts/lib/base/text.h"

#define ERASE_LINE "\r\033[K"

static const char *const style_codes[] = {
	[STYLE_BOLD] = "1",   [STYLE_DIM] = "2",      [STYLE_GOOD] = "32",
	[STYLE_BAD] = "1;31", [STYLE_WARNING] = "33",
};

static bool is_terminal(FILE *stream)
{
	return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb");
}

static bool wants_colour(FILE *stream)
{
	const char *no_color = g_getenv("NO_COLOR");

	return !(no_color && *no_color) && is_terminal(stream);
}

void terminal_print(FILE *stream, enum style style, const char *format, ...)
{
	g_autofree char *printable = NULL;
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	printable = text_printable(text, -1);
	if (style != STYLE_PLAIN && wants_colour(stream))
		fprintf(stream, "\033[%sm%s\033[0m", style_codes[style], printable);
	else
		fputs(printable, stream);
}

void terminal_progress(enum progress_kind kind, const char *text)
{
	static bool update_shown;
	struct winsize window = {};

	if (update_shown)
		fputs(ERASE_LINE, stderr);
	update_shown = kind == PROGRESS_UPDATE && *text && is_terminal(stderr);
	if (kind == PROGRESS_NOTE) {
		terminal_print(stderr, STYLE_PLAIN, "modlab: %s\n", text);
	} else if (update_shown) {
		/* Cut the text to one line, because ERASE_LINE erases only one. */
		ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
		terminal_print(stderr, STYLE_DIM, "%.*s", (window.ws_col ?: 80) - 1, text);
	}
}
