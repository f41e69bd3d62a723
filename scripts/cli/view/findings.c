// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/findings.h"

#include <string.h>

#include "scripts/lib/report/json.h"
#include "scripts/lib/report/junit.h"
#include "scripts/lib/report/markup.h"
#include "scripts/lib/report/terminal.h"

#define WIDEST_COLUMN 72

static const struct {
	const char *id;
	const char *words;
	const char *class;
	enum style style;
	enum junit_result junit;
} statuses[] = {
	[CHECKED_CLEAN] = { .id = "clean",
			    .words = "no findings",
			    .class = "good",
			    .style = STYLE_GOOD,
			    .junit = JUNIT_PASSED },
	[CHECKED_UNEXERCISED] = { .id = "not-exercised",
				  .words = "not exercised",
				  .class = "warning",
				  .style = STYLE_WARNING,
				  .junit = JUNIT_SKIPPED },
	[CHECKED_FAULTY] = { .id = "findings",
			     .words = "with findings",
			     .class = "bad",
			     .style = STYLE_BAD,
			     .junit = JUNIT_FAILED },
};

#define STATUS_OF(checked) (&statuses[check_result_status(checked)])

/* The ids of the findings, or else the status. */
static char *verdict(const struct checked *checked)
{
	GString *text = g_string_new(checked->findings->len ? "" : STATUS_OF(checked)->words);

	for (guint i = 0; i < checked->findings->len; i++) {
		const struct finding *finding = checked->findings->pdata[i];

		g_string_append_printf(text, "%s%s", i ? ", " : "",
				       check_bug_kinds[finding->bug].id);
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
		results->len, results->len == 1 ? "" : "s", release, counts[CHECKED_CLEAN],
		counts[CHECKED_FAULTY], counts[CHECKED_UNEXERCISED]);
}

static void append_indented(GString *text, const char *lines)
{
	g_auto(GStrv) split = g_strsplit(lines, "\n", -1);

	for (char **line = split; *line; line++)
		if (**line)
			g_string_append_printf(text, "    | %s\n", *line);
}

/* All but its first line. */
static void append_finding_body(GString *text, const struct finding *finding)
{
	if (finding->location)
		g_string_append_printf(text, "    at %s\n", finding->location);
	append_indented(text, finding->evidence->str);
	g_string_append_printf(text, "    fix: %s\n", finding->fix);
}

static void append_remarks(GString *text, const struct checked *checked)
{
	if (checked->unexercised)
		g_string_append_printf(text, "  not exercised: %s\n", checked->unexercised);
	for (guint i = 0; i < checked->notes->len; i++)
		g_string_append_printf(text, "  note: %s\n", (char *)checked->notes->pdata[i]);
	if (checked->build_log) {
		g_string_append(text, "  note: the build said\n");
		append_indented(text, checked->build_log);
	}
}

static bool has_details(const struct checked *checked)
{
	return checked->findings->len || checked->unexercised || checked->notes->len ||
	       checked->build_log;
}

static void print_details(FILE *stream, const struct checked *checked)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!has_details(checked))
		return;
	terminal_print(stream, STYLE_BOLD, "%s%s%s\n", checked->file, checked->name ? ": " : "",
		       checked->name ?: "");
	for (guint i = 0; i < checked->findings->len; i++) {
		const struct finding *finding = checked->findings->pdata[i];

		terminal_print(stream, STYLE_BAD, "  %s", check_bug_kinds[finding->bug].id);
		append_finding_body(text, finding);
		terminal_print(stream, STYLE_PLAIN, ": %s\n%s", finding->message, text->str);
		g_string_truncate(text, 0);
	}
	append_remarks(text, checked);
	terminal_print(stream, STYLE_PLAIN, "%s\n", text->str);
}

static int wider(int width, const char *text)
{
	return MAX(width, (int)MIN(strlen(text), WIDEST_COLUMN));
}

/* The table comes last, where it is still on the screen. */
void cli_findings_print_text(FILE *stream, const char *release, const GPtrArray *results)
{
	g_autofree char *total = summary(release, results);
	int file_width = wider(0, "FILE");
	int name_width = wider(0, "MODULE");

	for (guint i = 0; i < results->len; i++) {
		const struct checked *checked = results->pdata[i];

		print_details(stream, checked);
		file_width = wider(file_width, checked->file);
		name_width = wider(name_width, checked->name ?: "");
	}
	terminal_print(stream, STYLE_DIM, "%-*s  %-*s  RESULT\n", file_width, "FILE", name_width,
		       "MODULE");
	for (guint i = 0; i < results->len; i++) {
		const struct checked *checked = results->pdata[i];
		g_autofree char *text = verdict(checked);

		terminal_print(stream, STYLE_PLAIN, "%-*s  %-*s  ", file_width, checked->file,
			       name_width, checked->name ?: "-");
		terminal_print(stream, STATUS_OF(checked)->style, "%s\n", text);
	}
	terminal_print(stream, STYLE_PLAIN, "\n%s\n", total);
}

static json_t *checked_json(const struct checked *checked)
{
	json_t *findings = json_array();

	for (guint i = 0; i < checked->findings->len; i++) {
		const struct finding *finding = checked->findings->pdata[i];

		json_array_append_new(findings,
				      json_pack("{s:s, s:o, s:o, s:o, s:o}", "id",
						check_bug_kinds[finding->bug].id, "message",
						json_text(finding->message), "location",
						json_text(finding->location), "evidence",
						json_text(finding->evidence->str), "fix",
						json_text(finding->fix)));
	}
	return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:f}", "file",
			 json_text(checked->file), "name", json_text(checked->name), "status",
			 STATUS_OF(checked)->id, "findings", findings, "not_exercised",
			 json_text(checked->unexercised), "notes",
			 json_texts((const char *const *)checked->notes->pdata), "build_log",
			 json_text(checked->build_log), "seconds", checked->seconds);
}

void cli_findings_print_json(FILE *stream, const char *release, const GPtrArray *results)
{
	json_t *modules = json_array();

	for (guint i = 0; i < results->len; i++)
		json_array_append_new(modules, checked_json(results->pdata[i]));
	json_print(stream, json_pack("{so so}", "kernel", json_text(release), "modules", modules));
}

/* The texts that are made for it go into @strings. */
static struct junit_case checked_case(const struct checked *checked, GStringChunk *strings)
{
	const struct finding *first = checked->findings->len ? checked->findings->pdata[0] : NULL;
	g_autoptr(GString) details = g_string_new(NULL);

	for (guint i = 0; i < checked->findings->len; i++) {
		const struct finding *finding = checked->findings->pdata[i];

		g_string_append_printf(details, "  %s: %s\n", check_bug_kinds[finding->bug].id,
				       finding->message);
		append_finding_body(details, finding);
	}
	append_remarks(details, checked);
	return (struct junit_case){
		.suite = checked->file,
		.name = checked->name ?: "build",
		.result = STATUS_OF(checked)->junit,
		.type = first ? check_bug_kinds[first->bug].id : NULL,
		.message = first ? first->message : checked->unexercised,
		.details = g_string_chunk_insert(strings, details->str),
		.seconds = checked->seconds,
	};
}

void cli_findings_print_junit(FILE *stream, const GPtrArray *results)
{
	g_autofree struct junit_case *cases = g_new(struct junit_case, results->len);
	g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);

	for (guint i = 0; i < results->len; i++)
		cases[i] = checked_case(results->pdata[i], strings);
	junit_print(stream, "modlab check", cases, results->len);
}

static void print_html_section(FILE *stream, unsigned int number, const struct checked *checked)
{
	g_autoptr(GString) remarks = g_string_new(NULL);

	append_remarks(remarks, checked);
	markup_print(stream, "<section id=\"m%u\">\n<h2>%s <span class=\"muted\">%s</span></h2>\n",
		     number, checked->file, checked->name ?: "");
	for (guint i = 0; i < checked->findings->len; i++) {
		const struct finding *finding = checked->findings->pdata[i];

		markup_print(stream, "<div class=\"finding\">\n<p><b class=\"bad\">%s</b> %s</p>\n",
			     check_bug_kinds[finding->bug].id, finding->message);
		if (finding->location)
			markup_print(stream, "<p>At <code>%s</code></p>\n", finding->location);
		if (finding->evidence->len)
			markup_print(stream, "<pre>%s</pre>\n", finding->evidence->str);
		markup_print(stream, "<p><b>Fix:</b> %s</p>\n</div>\n", finding->fix);
	}
	if (remarks->len)
		markup_print(stream, "<pre>%s</pre>\n", remarks->str);
	markup_print(stream, "</section>\n");
}

void cli_findings_print_html(FILE *stream, const char *release, const GPtrArray *results)
{
	g_autofree char *total = summary(release, results);

	html_begin(
		stream, "modlab check",
		".finding { border-left: 3px solid var(--bad); padding-left: 1em; margin: 1em 0 }\n");
	markup_print(stream,
		     "<p>%s</p>\n<table>\n<tr><th>File</th><th>Module</th><th>Result</th></tr>\n",
		     total);
	for (guint i = 0; i < results->len; i++) {
		const struct checked *checked = results->pdata[i];
		g_autofree char *text = verdict(checked);

		if (has_details(checked))
			markup_print(stream, "<tr><td><a href=\"#m%u\">%s</a></td>", i,
				     checked->file);
		else
			markup_print(stream, "<tr><td>%s</td>", checked->file);
		markup_print(stream, "<td>%s</td><td class=\"%s\">%s</td></tr>\n",
			     checked->name ?: "", STATUS_OF(checked)->class, text);
	}
	markup_print(stream, "</table>\n");
	for (guint i = 0; i < results->len; i++)
		if (has_details(results->pdata[i]))
			print_html_section(stream, i, results->pdata[i]);
	html_end(stream);
}
