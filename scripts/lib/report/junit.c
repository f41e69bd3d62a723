// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/junit.h"

#include <string.h>

#include "scripts/lib/report/markup.h"

static const char *const elements[] = {
	[JUNIT_FAILED] = "failure",
	[JUNIT_ERROR] = "error",
	[JUNIT_SKIPPED] = "skipped",
};

static void print_totals(FILE *stream, const struct junit_case *cases, size_t count)
{
	unsigned int totals[G_N_ELEMENTS(elements)] = {};
	double seconds = 0;

	for (size_t i = 0; i < count; i++) {
		totals[cases[i].result]++;
		seconds += cases[i].seconds;
	}
	fprintf(stream,
		" tests=\"%zu\" failures=\"%u\" errors=\"%u\" skipped=\"%u\" time=\"%.3f\">\n",
		count, totals[JUNIT_FAILED], totals[JUNIT_ERROR], totals[JUNIT_SKIPPED], seconds);
}

/* Some CI systems show only the message, and GitLab only the text, so both give the reason. */
static void print_outcome(FILE *stream, const struct junit_case *test)
{
	const char *element = elements[test->result];
	const char *details = test->details ?: "";
	const char *summary = test->message && *test->message ? test->message : test->type;
	const char *message = summary ?: element;

	markup_print(stream, "      <%s message=\"%s\"", element, message);
	if (test->type && test->result != JUNIT_SKIPPED)
		markup_print(stream, " type=\"%s\"", test->type);
	fputc('>', stream);
	if (!strstr(details, message))
		markup_print(stream, "%s%s", message, *details ? "\n" : "");
	markup_print(stream, "%s</%s>\n", details, element);
}

static void print_case(FILE *stream, const struct junit_case *test)
{
	markup_print(stream, "    <testcase classname=\"%s\" name=\"%s\"", test->suite, test->name);
	fprintf(stream, " time=\"%.3f\">\n", test->seconds);
	if (elements[test->result])
		print_outcome(stream, test);
	if (test->output && *test->output)
		markup_print(stream, "      <system-out>%s</system-out>\n", test->output);
	fputs("    </testcase>\n", stream);
}

void junit_print(FILE *stream, const char *title, const struct junit_case *cases, size_t count)
{
	markup_print(stream, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\"",
		     title);
	print_totals(stream, cases, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && g_str_equal(cases[end].suite, cases[first].suite))
			end++;
		markup_print(stream, "  <testsuite name=\"%s\"", cases[first].suite);
		print_totals(stream, cases + first, end - first);
		for (size_t i = first; i < end; i++)
			print_case(stream, &cases[i]);
		fputs("  </testsuite>\n", stream);
	}
	fputs("</testsuites>\n", stream);
}
