// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/expect.h"

#include <string.h>

#define WILDCARD "..."

void lesson_expectation_init(struct expectation *expected)
{
	*expected = (struct expectation){
		.output = g_ptr_array_new_with_free_func(g_free),
		.log = g_ptr_array_new_with_free_func(g_free),
	};
}

void lesson_expectation_clear(struct expectation *expected)
{
	g_ptr_array_unref(expected->output);
	g_ptr_array_unref(expected->log);
}

void lesson_observation_clear(struct observation *seen)
{
	g_clear_pointer(&seen->output, g_free);
	g_clear_pointer(&seen->log, g_free);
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
		g_ptr_array_add(expected->log, g_strdup(words + strlen(KERNEL_LOG_PREFIX)));
	else if (*words && !parse_ending(words, &expected->ending))
		g_ptr_array_add(expected->output, g_steal_pointer(&words));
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

/* The lines of @text that are not blank, squeezed. */
static GPtrArray *split_lines(const char *text)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	while (text && *text) {
		size_t length = strcspn(text, "\n");
		g_autofree char *line = squeeze(g_strndup(text, length));

		if (*line)
			g_ptr_array_add(lines, g_steal_pointer(&line));
		text += length + (text[length] == '\n');
	}
	return lines;
}

/* Matches lines as a glob matches characters: on a miss, the latest wildcard takes one more. */
static char *check_output(const GPtrArray *patterns, const GPtrArray *lines)
{
	guint pattern = 0, line = 0, furthest = 0, resume_pattern = 0, resume_line = 0;

	while (pattern < patterns->len || line < lines->len) {
		const char *wanted = pattern < patterns->len ? patterns->pdata[pattern] : NULL;

		if (wanted && g_str_equal(wanted, WILDCARD)) {
			resume_pattern = ++pattern;
			resume_line = line;
		} else if (wanted && line < lines->len &&
			   line_matches(wanted, lines->pdata[line])) {
			pattern++;
			line++;
		} else if (resume_pattern && resume_line < lines->len) {
			pattern = resume_pattern;
			line = ++resume_line;
		} else if (furthest < patterns->len) {
			return g_strdup_printf("expected the line '%s'",
					       (char *)patterns->pdata[furthest]);
		} else {
			return g_strdup_printf("did not expect the line '%s'",
					       (char *)lines->pdata[MIN(line, lines->len - 1)]);
		}
		furthest = MAX(furthest, pattern);
	}
	return NULL;
}

static char *check_log(const GPtrArray *patterns, const GPtrArray *lines)
{
	guint found = 0;

	for (guint i = 0; i < lines->len && found < patterns->len; i++)
		found += line_matches(patterns->pdata[found], lines->pdata[i]);
	if (found == patterns->len)
		return NULL;
	return g_strdup_printf("expected the kernel to log '%s'", (char *)patterns->pdata[found]);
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
	g_autoptr(GPtrArray) output = split_lines(seen->output);
	g_autoptr(GPtrArray) log = split_lines(seen->log);
	char *difference = check_ending(expected->ending, seen->ending);

	if (!difference)
		difference = check_output(expected->output, output);
	return difference ?: check_log(expected->log, log);
}
