// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/findings.h"

#include <string.h>

#include "scripts/cli/command.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/report/junit.h"
#include "scripts/lib/report/markup.h"

#define WIDEST_COLUMN 72

static const struct diagnostic_layout layout = {
	.before_id = "  ",
	.id_style = STYLE_BAD,
	.before_location = "    at ",
	.before_evidence = "    | ",
	.before_fix = "    fix: ",
};

static const struct {
	const char *id;
	const char *words;
	const char *class;
	enum style style;
	enum junit_result junit;
} statuses[] = {
	[CHECK_CLEAN] = { .id = "clean",
			  .words = "no findings",
			  .class = "good",
			  .style = STYLE_GOOD,
			  .junit = JUNIT_PASSED },
	[CHECK_NOT_EXERCISED] = { .id = "not-exercised",
				  .words = "not exercised",
				  .class = "warning",
				  .style = STYLE_WARNING,
				  .junit = JUNIT_SKIPPED },
	[CHECK_HAS_FINDINGS] = { .id = "findings",
				 .words = "with findings",
				 .class = "bad",
				 .style = STYLE_BAD,
				 .junit = JUNIT_FAILED },
};

#define STATUS_OF(result) (&statuses[check_result_status(result)])

/* Returns the ids of the findings, or the status if there are none. */
static char *outcome_text(const struct check_result *result)
{
	GString *text = g_string_new(result->findings->len ? "" : STATUS_OF(result)->words);

	for (guint i = 0; i < result->findings->len; i++) {
		const struct diagnostic *finding = result->findings->pdata[i];

		g_string_append_printf(text, "%s%s", i ? ", " : "", finding->id);
	}
	return g_string_free(text, FALSE);
}

static char *summary(const char *release, const GPtrArray *results)
{
	unsigned int counts[G_N_ELEMENTS(statuses)] = {};

	for (guint i = 0; i < results->len; i++)
		counts[check_result_status(results->pdata[i])]++;
	return g_strdup_printf(
		"%u module%s on Linux %s: %u clean, %u with findings, %u not exercised",
		results->len, results->len == 1 ? "" : "s", release, counts[CHECK_CLEAN],
		counts[CHECK_HAS_FINDINGS], counts[CHECK_NOT_EXERCISED]);
}

static void append_remarks(GString *text, const struct check_result *result)
{
	if (result->not_exercised)
		g_string_append_printf(text, "  not exercised: %s\n", result->not_exercised);
	for (size_t i = 0; i < result->notes.count; i++)
		g_string_append_printf(text, "  note: %s\n", result->notes.words[i]);
	if (result->build_log)
		g_string_append(text, "  note: the build said\n");
	text_for_each_line(line, result->build_log)
		if (*line)
			g_string_append_printf(text, "%s%s\n", layout.before_evidence, line);
}

static bool has_details(const struct check_result *result)
{
	return result->findings->len || result->not_exercised || result->notes.count ||
	       result->build_log;
}

static void print_details(FILE *stream, const struct check_result *result)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!has_details(result))
		return;
	terminal_print(stream, STYLE_BOLD, "%s%s%s\n", result->file, result->name ? ": " : "",
		       result->name ?: "");
	for (guint i = 0; i < result->findings->len; i++)
		diagnostic_print_text(stream, result->findings->pdata[i], &layout);
	append_remarks(text, result);
	terminal_print(stream, STYLE_PLAIN, "%s\n", text->str);
}

static int wider(int width, const char *text)
{
	return MAX(width, (int)MIN(strlen(text), WIDEST_COLUMN));
}

/* The summary table comes last, so that it is still on the screen at the end. */
static void print_text(FILE *stream, const char *release, const GPtrArray *results)
{
	g_autofree char *total = summary(release, results);
	int file_width = wider(0, "FILE");
	int name_width = wider(0, "MODULE");

	for (guint i = 0; i < results->len; i++) {
		const struct check_result *result = results->pdata[i];

		print_details(stream, result);
		file_width = wider(file_width, result->file);
		name_width = wider(name_width, result->name ?: "");
	}
	terminal_print(stream, STYLE_DIM, "%-*s  %-*s  RESULT\n", file_width, "FILE", name_width,
		       "MODULE");
	for (guint i = 0; i < results->len; i++) {
		const struct check_result *result = results->pdata[i];
		g_autofree char *text = outcome_text(result);

		terminal_print(stream, STYLE_PLAIN, "%-*s  %-*s  ", file_width, result->file,
			       name_width, result->name ?: "-");
		terminal_print(stream, STATUS_OF(result)->style, "%s\n", text);
	}
	terminal_print(stream, STYLE_PLAIN, "\n%s\n", total);
}

static json_t *result_json(const struct check_result *result)
{
	json_t *findings = diagnostic_array_json(result->findings, DIAGNOSTIC_JSON_EVIDENCE);

	return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:f}", "file",
			 json_text(result->file), "name", json_text(result->name), "status",
			 STATUS_OF(result)->id, "findings", findings, "not_exercised",
			 json_text(result->not_exercised), "notes", json_texts(result->notes.words),
			 "build_log", json_text(result->build_log), "seconds", result->seconds);
}

static void print_json(FILE *stream, const char *release, const GPtrArray *results)
{
	json_t *modules = json_array();

	for (guint i = 0; i < results->len; i++)
		json_array_append_new(modules, result_json(results->pdata[i]));
	json_print(stream, json_pack("{so so}", "kernel", json_text(release), "modules", modules));
}

/* @strings keeps the details of the returned case alive. */
static struct junit_case junit_case_of(const struct check_result *result, GStringChunk *strings)
{
	const struct diagnostic *first = result->findings->len ? result->findings->pdata[0] : NULL;
	g_autoptr(GString) details = g_string_new(NULL);

	for (guint i = 0; i < result->findings->len; i++)
		diagnostic_append_text(details, result->findings->pdata[i], &layout);
	append_remarks(details, result);
	return (struct junit_case){
		.suite = result->file,
		.name = result->name ?: "build",
		.result = STATUS_OF(result)->junit,
		.type = first ? first->id : NULL,
		.message = first ? first->message : result->not_exercised,
		.details = g_string_chunk_insert(strings, details->str),
		.seconds = result->seconds,
	};
}

static void print_junit(FILE *stream, const GPtrArray *results)
{
	g_autofree struct junit_case *cases = g_new(struct junit_case, results->len);
	g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);

	for (guint i = 0; i < results->len; i++)
		cases[i] = junit_case_of(results->pdata[i], strings);
	junit_print(stream, "modlab check", cases, results->len);
}

static void print_html_section(FILE *stream, unsigned int number, const struct check_result *result)
{
	g_autoptr(GString) remarks = g_string_new(NULL);

	append_remarks(remarks, result);
	markup_print(stream, "<section id=\"m%u\">\n<h2>%s <span class=\"muted\">%s</span></h2>\n",
		     number, result->file, result->name ?: "");
	for (guint i = 0; i < result->findings->len; i++)
		diagnostic_print_html(stream, result->findings->pdata[i]);
	if (remarks->len)
		markup_print(stream, "<pre>%s</pre>\n", remarks->str);
	markup_print(stream, "</section>\n");
}

static void print_html(FILE *stream, const char *release, const GPtrArray *results)
{
	g_autofree char *total = summary(release, results);

	html_begin(stream, "modlab check", NULL);
	markup_print(stream,
		     "<p>%s</p>\n<table>\n<tr><th>File</th><th>Module</th><th>Result</th></tr>\n",
		     total);
	for (guint i = 0; i < results->len; i++) {
		const struct check_result *result = results->pdata[i];
		g_autofree char *text = outcome_text(result);

		if (has_details(result))
			markup_print(stream, "<tr><td><a href=\"#m%u\">%s</a></td>", i,
				     result->file);
		else
			markup_print(stream, "<tr><td>%s</td>", result->file);
		markup_print(stream, "<td>%s</td><td class=\"%s\">%s</td></tr>\n",
			     result->name ?: "", STATUS_OF(result)->class, text);
	}
	markup_print(stream, "</table>\n");
	for (guint i = 0; i < results->len; i++)
		if (has_details(results->pdata[i]))
			print_html_section(stream, i, results->pdata[i]);
	html_end(stream);
}

int cli_check_report(const struct kernel *kernel, const GPtrArray *results)
{
	if (cli_output_format() == FORMAT_JSON)
		print_json(stdout, kernel->release, results);
	else if (cli_output_format() == FORMAT_JUNIT)
		print_junit(stdout, results);
	else if (cli_output_format() == FORMAT_HTML)
		print_html(stdout, kernel->release, results);
	else
		print_text(stdout, kernel->release, results);

	for (guint i = 0; i < results->len; i++)
		if (check_result_status(results->pdata[i]) == CHECK_HAS_FINDINGS)
			return STATUS_FAILED;
	return STATUS_OK;
}
