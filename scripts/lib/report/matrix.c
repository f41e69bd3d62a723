// SPDX-License-Identifier: GPL-2.0
/* The page has no script: a row is a <details> element, and the filter is a checkbox and CSS. */
#include "scripts/lib/report/matrix.h"

#include "scripts/lib/report/compare.h"
#include "scripts/lib/report/markup.h"

#define SHORT_HASH 12

static const char matrix_css[] =
	"body { max-width: 96rem; }\n"
	".row { display: grid; gap: 0 .4rem; padding: .12rem .4rem; align-items: baseline;\n"
	"  grid-template-columns: minmax(14rem, 1fr) repeat(var(--runs), minmax(4.5rem, 7.5rem)); }\n"
	".row > :first-child { overflow-wrap: anywhere; }\n"
	".row > :not(:first-child) { text-align: center; border-radius: 3px; }\n"
	".head { position: sticky; top: 0; background: var(--page); font-weight: 600;\n"
	"  border-bottom: 2px solid var(--line); overflow-wrap: anywhere; margin-top: .6rem; }\n"
	".head small { display: block; font-weight: 400; color: var(--muted); }\n"
	"details { border-bottom: 1px solid var(--line); }\n"
	"summary:hover, details[open] > summary { background: var(--panel); }\n"
	"summary code::before { content: '\\25B8  '; color: var(--muted); }\n"
	"details[open] summary code::before { content: '\\25BE  '; }\n"
	".row .good { background: var(--good-fill); }\n"
	".row .bad { background: var(--bad-fill); font-weight: 600; }\n"
	".row .warning { background: var(--warning-fill); }\n"
	"details > div { margin: .5rem 0 .8rem 1.4rem; } details p { margin: .3rem 0; }\n"
	"details pre { margin: .3rem 0; max-height: 28rem; overflow: auto; }\n"
	"#notable:checked ~ .plain { display: none; }\n"
	"td.number, th.number { text-align: right; } td div { white-space: nowrap; }\n";

static const char *const style_classes[] = {
	[STYLE_PLAIN] = "",    [STYLE_BOLD] = "",   [STYLE_DIM] = "muted",
	[STYLE_GOOD] = "good", [STYLE_BAD] = "bad", [STYLE_WARNING] = "warning",
};

static void print_count(FILE *stream, unsigned int count, enum style style)
{
	markup_print(stream, "<td class=\"number %s\">%u</td>",
		     style_classes[count ? style : STYLE_DIM], count);
}

static void print_changes(FILE *stream, const GPtrArray *runs, guint index, const GPtrArray *names)
{
	fputs("<td>", stream);
	for (enum case_change change = 0; index && change < CHANGE_NONE; change++) {
		const struct change_info *info = &change_infos[change];
		g_auto(args) found = runs_changed_cases(runs, index, names, change);

		if (found.count)
			markup_print(stream, "<div class=\"%s\">%s: %u</div>",
				     style_classes[info->style], info->title,
				     (unsigned int)found.count);
	}
	fputs("</td>", stream);
}

static void print_summary(FILE *stream, const GPtrArray *runs, const GPtrArray *names)
{
	fputs("<table>\n<tr><th></th><th>Kernel</th><th>Config</th><th class=\"number\">Passed</th>"
	      "<th class=\"number\">Failed</th><th class=\"number\">Known bugs</th>"
	      "<th class=\"number\">Unexpected passes</th><th class=\"number\">Skipped</th>",
	      stream);
	fputs(runs->len > 1 ? "<th>Changes since 1</th></tr>\n" : "</tr>\n", stream);
	for (guint i = 0; i < runs->len; i++) {
		const struct results *run = runs->pdata[i];
		g_autofree char *kernel = results_kernel_text(run);
		g_autofree char *hash = g_strndup(run->kernel.config_sha256, SHORT_HASH);
		struct tally tally = results_tally(run);

		markup_print(stream, "<tr><th>%u</th><td>%s</td><td><code>%s</code></td>", i + 1,
			     kernel, hash ?: "");
		print_count(stream, tally.of[CASE_PASS], STYLE_GOOD);
		print_count(stream, tally.failed, STYLE_BAD);
		print_count(stream, tally.of[CASE_XFAIL], STYLE_WARNING);
		print_count(stream, tally.of[CASE_XPASS], STYLE_WARNING);
		print_count(stream, tally.of[CASE_SKIP], STYLE_PLAIN);
		if (runs->len > 1)
			print_changes(stream, runs, i, names);
		fputs("</tr>\n", stream);
	}
	fputs("</table>\n", stream);
}

static void print_coverage(FILE *stream, const struct results *run, guint number)
{
	if (!run->coverage->len)
		return;
	markup_print(stream, "<h2>Lines run on kernel %u</h2>\n<table>\n", number);
	for (guint i = 0; i < run->coverage->len; i++) {
		const struct file_coverage *file =
			&g_array_index(run->coverage, struct file_coverage, i);

		markup_print(stream,
			     "<tr><td><code>%s</code></td><td class=\"number\">%u of %u</td>",
			     file->path, file->lines_hit, file->lines);
		fprintf(stream, "<td class=\"number\">%.1f%%</td></tr>\n",
			file_coverage_percent(file));
	}
	fputs("</table>\n", stream);
}

static void print_heading(FILE *stream, const GPtrArray *runs)
{
	fputs("<div class=\"row head\"><span>Case</span>", stream);
	for (guint i = 0; i < runs->len; i++) {
		const struct results *run = runs->pdata[i];

		markup_print(stream, "<span>%u: %s<small>%s %s</small></span>", i + 1,
			     run->kernel.name, run->kernel.arch ?: "", run->kernel.profile ?: "");
	}
	fputs("</div>\n", stream);
}

static void print_details(FILE *stream, const struct results *run, guint number,
			  const struct case_result *result)
{
	const struct status_info *info = &status_infos[result->status];
	g_autofree char *rerun = results_rerun(run, result);

	markup_print(stream, "<div><p><b>%u: %s</b> <span class=\"%s\">%s</span>", number,
		     run->kernel.name, style_classes[info->style], info->name);
	if (result->runs > 1 && result->failed_runs)
		markup_print(stream, " in %u of %u runs", result->failed_runs, result->runs);
	markup_print(stream, "%s%s</p>\n", result->reason ? ": " : "", result->reason ?: "");
	if (result->output)
		markup_print(stream, "<pre>%s</pre>\n", result->output);
	if (result->log)
		markup_print(stream, "<p class=\"muted\">Kernel log</p><pre>%s</pre>\n",
			     result->log);
	if (rerun)
		markup_print(stream, "<p class=\"muted\">Rerun</p><pre>%s</pre>\n", rerun);
	fputs("</div>\n", stream);
}

/* The rows are listed in this order. */
enum row_rank {
	RANK_FAILED,
	RANK_NOTABLE, /* the case has a known bug, or has changed */
	RANK_PLAIN,
};

static enum row_rank rank_of(const GPtrArray *runs, const char *name)
{
	enum row_rank rank = RANK_PLAIN;

	for (guint i = 0; i < runs->len; i++) {
		const struct case_result *result = results_find(runs->pdata[i], name);

		if (result && case_failed(result))
			return RANK_FAILED;
		if ((result && status_infos[result->status].style == STYLE_WARNING) ||
		    change_between(results_find(runs->pdata[0], name), result) != CHANGE_NONE)
			rank = RANK_NOTABLE;
	}
	return rank;
}

static void print_row(FILE *stream, const GPtrArray *runs, const char *name, bool plain)
{
	markup_print(stream, "<details class=\"%s\"><summary class=\"row\"><code>%s</code>",
		     plain ? "plain" : "", name);
	for (guint i = 0; i < runs->len; i++) {
		const struct case_result *result = results_find(runs->pdata[i], name);
		const struct status_info *info = result ? &status_infos[result->status] : NULL;

		if (info)
			markup_print(stream, "<span class=\"%s\" title=\"%s\">%s</span>",
				     style_classes[info->style], result->reason ?: "", info->name);
		else
			fputs("<span class=\"muted\" title=\"not in this run\">&ndash;</span>",
			      stream);
	}
	fputs("</summary>\n", stream);
	for (guint i = 0; i < runs->len; i++) {
		const struct case_result *result = results_find(runs->pdata[i], name);

		if (result)
			print_details(stream, runs->pdata[i], i + 1, result);
	}
	fputs("</details>\n", stream);
}

void matrix_print(FILE *stream, const GPtrArray *runs)
{
	g_autoptr(GPtrArray) names = runs_case_names(runs);

	html_begin(stream, "modlab test results", matrix_css);
	print_summary(stream, runs, names);
	for (guint i = 0; i < runs->len; i++)
		print_coverage(stream, runs->pdata[i], i + 1);

	markup_print(
		stream,
		"<h2>Cases</h2>\n<p class=\"muted\">Failures come first, then known bugs and differences. Click a row for its logs.</p>\n"
		"<section style=\"--runs: %u\">\n<input type=\"checkbox\" id=\"notable\"> <label for=\"notable\">Hide the rest</label>\n",
		runs->len);
	print_heading(stream, runs);
	for (enum row_rank rank = 0; rank <= RANK_PLAIN; rank++) {
		for (guint i = 0; i < names->len; i++) {
			if (rank_of(runs, names->pdata[i]) == rank)
				print_row(stream, runs, names->pdata[i], rank == RANK_PLAIN);
		}
	}
	fputs("</section>\n", stream);
	html_end(stream);
}
