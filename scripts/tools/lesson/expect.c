// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/expect.h"

#include <string.h>

#include "scripts/lib/base/text.h"

#define WILDCARD "..."

void lesson_expectation_clear(struct expectation *expected)
{
	args_clear(&expected->output);
	args_clear(&expected->log);
}

void lesson_observation_clear(struct observation *seen)
{
	g_free(seen->output);
	g_free(seen->log);
	*seen = (struct observation){};
}

/* Trims @line and leaves one space between its words, in place. */
static char *squeeze(char *line)
{
	char *to = line;

	for (const char *from = g_strstrip(line); *from; from++)
		if (!g_ascii_isspace(*from))
			*to++ = *from;
		else if (to[-1] != ' ')
			*to++ = ' ';
	*to = '\0';
	return line;
}

static bool parse_ending(const char *line, int *ending)
{
	if (g_str_equal(line, "[fails]"))
		*ending = ENDING_FAILURE;
	else if (g_str_equal(line, "[kernel crashes]"))
		*ending = ENDING_CRASH;
	else if (g_regex_match_simple("^\\[exit [0-9]{1,3}\\]$", line, G_REGEX_RAW, 0))
		*ending = (int)g_ascii_strtoll(line + strlen("[exit "), NULL, 10);
	else
		return false;
	return true;
}

void lesson_expectation_add(struct expectation *expected, const char *line)
{
	g_autofree char *words = squeeze(g_strdup(line));

	if (g_str_has_prefix(words, KERNEL_LOG_PREFIX))
		args_add(&expected->log, words + strlen(KERNEL_LOG_PREFIX));
	else if (*words && !parse_ending(words, &expected->ending))
		args_add(&expected->output, words);
}

static bool line_matches(const char *pattern, const char *line)
{
	g_auto(GStrv) pieces = g_strsplit(pattern, WILDCARD, -1);
	guint last = g_strv_length(pieces) - 1;

	if (last == 0)
		return g_str_equal(pattern, line);
	if (!g_str_has_prefix(line, pieces[0]))
		return false;
	for (guint i = 0; i < last; i++) {
		line = strstr(line, pieces[i]);
		if (!line)
			return false;
		line += strlen(pieces[i]);
	}
	return g_str_has_suffix(line, pieces[last]);
}

/* Matches lines as a glob matches characters: after a mismatch, the last "..." takes a line more. */
static char *check_output(const struct args *patterns, const struct args *lines)
{
	size_t pattern = 0, line = 0, furthest = 0, resume_pattern = 0, resume_line = 0;

	while (pattern < patterns->count || line < lines->count) {
		const char *wanted = pattern < patterns->count ? patterns->words[pattern] : NULL;

		if (wanted && g_str_equal(wanted, WILDCARD)) {
			resume_pattern = ++pattern;
			resume_line = line;
		} else if (wanted && line < lines->count &&
			   line_matches(wanted, lines->words[line])) {
			pattern++;
			line++;
		} else if (resume_pattern && resume_line < lines->count) {
			pattern = resume_pattern;
			line = ++resume_line;
		} else if (furthest < patterns->count) {
			return g_strdup_printf("expected the line '%s'", patterns->words[furthest]);
		} else {
			return g_strdup_printf("did not expect the line '%s'",
					       lines->words[MIN(line, lines->count - 1)]);
		}
		furthest = MAX(furthest, pattern);
	}
	return NULL;
}

static char *check_log(const struct args *patterns, const char *log)
{
	size_t found = 0;

	text_for_each_line(line, log)
		if (found < patterns->count && *squeeze(line))
			found += line_matches(patterns->words[found], line);
	if (found == patterns->count)
		return NULL;
	return g_strdup_printf("expected the kernel to log '%s'", patterns->words[found]);
}

static char *describe_ending(int ending)
{
	if (ending >= 0)
		return g_strdup_printf("exit status %d", ending);
	return g_strdup(ending == ENDING_CRASH ? "a kernel crash" : "a failure");
}

static char *check_ending(int expected, int seen)
{
	g_autofree char *wanted = describe_ending(expected);
	g_autofree char *got = describe_ending(seen);

	if (expected == seen || (expected == ENDING_FAILURE && seen > 0))
		return NULL;
	return g_strdup_printf("expected %s, not %s", wanted, got);
}

char *lesson_expectation_check(const struct expectation *expected, const struct observation *seen)
{
	g_auto(args) output = {};

	text_for_each_line(line, seen->output)
		if (*squeeze(line))
			args_add(&output, line);
	return check_ending(expected->ending, seen->ending)	?:
		       check_output(&expected->output, &output) ?:
		       check_log(&expected->log, seen->log);
}
