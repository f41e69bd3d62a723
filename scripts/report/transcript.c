// SPDX-License-Identifier: GPL-2.0
#include "scripts/report/transcript.h"

#include <string.h>

#include "scripts/report/terminal.h"

#define MARGIN "  "

/* The start of a crash report names the fault and the function; registers follow. */
#define CRASH_LINES 14

void transcript_print_command(FILE *stream, const struct lesson_step *step)
{
	terminal_print(stream, STYLE_GOOD, MARGIN "%s", step->host ? HOST_PROMPT : GUEST_PROMPT);
	terminal_print(stream, STYLE_BOLD, "%s", step->command);
	fputc('\n', stream);
}

static void print_lines(FILE *stream, const char *prefix, const char *text, unsigned int limit)
{
	for (unsigned int count = 0; text && *text; count++) {
		int length = (int)strcspn(text, "\n");

		terminal_print(stream, STYLE_DIM, "%s", length ? prefix : "");
		if (count == limit) {
			fputs("...\n", stream);
			return;
		}
		terminal_print(stream, STYLE_PLAIN, "%.*s\n",
			       length - (length && text[length - 1] == '\r'), text);
		text += length + (text[length] == '\n');
	}
}

void transcript_print_result(FILE *stream, const struct observation *seen)
{
	bool crashed = seen->ending == ENDING_CRASH;

	print_lines(stream, MARGIN, seen->output, G_MAXUINT);
	print_lines(stream, MARGIN KERNEL_LOG_PREFIX, seen->log, crashed ? CRASH_LINES : G_MAXUINT);
	if (crashed)
		terminal_print(stream, STYLE_WARNING, MARGIN "[kernel crashes]\n");
	else if (seen->ending)
		terminal_print(stream, STYLE_WARNING, MARGIN "[exit %d]\n", seen->ending);
}
