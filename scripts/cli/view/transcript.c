// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/transcript.h"

#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/terminal.h"

#define MARGIN "  "

/* These lines are cut from a crash report, which leaves the fault, call trace and modules. */
#define REGISTERS " *\\w{1,8} ?: +[0-9a-f]{4,}\\b(?!.*\\+0x)"
#define MINOR_LINES " *\\? | *</?TASK>|Code: |PGD |CPU: |Hardware name|Tainted: |#PF|  "
#define CRASH_DETAIL "^(" REGISTERS "|" MINOR_LINES ")[^\n]*\n|^---\\[ end trace(?s:.*)"

void cli_transcript_print_command(FILE *stream, const struct lesson_step *step)
{
	terminal_print(stream, STYLE_GOOD, MARGIN "%s", step->host ? HOST_PROMPT : GUEST_PROMPT);
	terminal_print(stream, STYLE_BOLD, "%s", step->command);
	fputc('\n', stream);
}

static unsigned int print_lines(FILE *stream, const char *prefix, const char *text)
{
	unsigned int count = 0;

	text_for_each_line(line, text) {
		terminal_print(stream, STYLE_DIM, "%s", *line ? prefix : "");
		terminal_print(stream, STYLE_PLAIN, "%s\n", line);
		count++;
	}
	return count;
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

unsigned int cli_transcript_print_result(FILE *stream, const struct observation *seen)
{
	bool crashed = seen->ending == ENDING_CRASH;
	g_autofree char *brief = crashed ? regex_replace(CRASH_DETAIL, seen->log, "") : NULL;
	unsigned int lines = print_lines(stream, MARGIN, seen->output);

	lines += print_lines(stream, MARGIN KERNEL_LOG_PREFIX, brief ?: seen->log);
	print_ending(stream, seen->ending);
	return lines + !!seen->ending;
}

void cli_transcript_print_unplayed(FILE *stream, const struct lesson_step *step)
{
	const struct expectation *expected = &step->expected;

	cli_transcript_print_command(stream, step);
	for (size_t i = 0; i < expected->output.count; i++)
		print_lines(stream, MARGIN, expected->output.words[i]);
	for (size_t i = 0; i < expected->log.count; i++)
		print_lines(stream, MARGIN KERNEL_LOG_PREFIX, expected->log.words[i]);
	print_ending(stream, expected->ending);
}
