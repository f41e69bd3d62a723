// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/transcript.h"

#include <string.h>

#include "scripts/lib/report/terminal.h"

#define MARGIN "  "

/* What a crash report has besides the fault, the call trace and the modules. */
#define REGISTERS " *\\w{1,8} ?: +[0-9a-f]{4,}\\b(?!.*\\+0x)"
#define MINOR_LINES " *\\? | *</?TASK>|Code: |PGD |CPU: |Hardware name|Tainted: |#PF|  "
#define CRASH_DETAIL "^(" REGISTERS "|" MINOR_LINES ")[^\n]*\n|^---\\[ end trace(?s:.*)"

void cli_transcript_print_command(FILE *stream, const struct lesson_step *step)
{
	terminal_print(stream, STYLE_GOOD, MARGIN "%s", step->host ? HOST_PROMPT : GUEST_PROMPT);
	terminal_print(stream, STYLE_BOLD, "%s", step->command);
	fputc('\n', stream);
}

static void print_lines(FILE *stream, const char *prefix, const char *text)
{
	while (text && *text) {
		int length = (int)strcspn(text, "\n");

		terminal_print(stream, STYLE_DIM, "%s", length ? prefix : "");
		terminal_print(stream, STYLE_PLAIN, "%.*s\n", length, text);
		text += length + (text[length] == '\n');
	}
}

static char *shorten_crash(const char *log)
{
	g_autoptr(GRegex)
		detail = g_regex_new(CRASH_DETAIL, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

	return g_regex_replace_literal(detail, log, -1, 0, "", 0, NULL);
}

static void print_ending(FILE *stream, int ending)
{
	if (ending == ENDING_CRASH)
		terminal_print(stream, STYLE_WARNING, MARGIN "[kernel crashes]\n");
	else if (ending == ENDING_FAILURE)
		terminal_print(stream, STYLE_WARNING, MARGIN "[fails]\n");
	else if (ending)
		terminal_print(stream, STYLE_WARNING, MARGIN "[exit %d]\n", ending);
}

void cli_transcript_print_result(FILE *stream, const struct observation *seen)
{
	bool crashed = seen->ending == ENDING_CRASH;
	g_autofree char *brief = crashed ? shorten_crash(seen->log) : NULL;

	print_lines(stream, MARGIN, seen->output);
	print_lines(stream, MARGIN KERNEL_LOG_PREFIX, brief ?: seen->log);
	print_ending(stream, seen->ending);
}

void cli_transcript_print_unplayed(FILE *stream, const struct lesson_step *step)
{
	const struct expectation *expected = &step->expected;

	cli_transcript_print_command(stream, step);
	for (guint i = 0; i < expected->output->len; i++)
		print_lines(stream, MARGIN, expected->output->pdata[i]);
	for (guint i = 0; i < expected->log->len; i++)
		print_lines(stream, MARGIN KERNEL_LOG_PREFIX, expected->log->pdata[i]);
	print_ending(stream, expected->ending);
}
