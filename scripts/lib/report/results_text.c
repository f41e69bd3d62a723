// SPDX-License-Identifier: GPL-2.0
/* Prints results as text. Failures and totals come last, so that they stay on the screen. */
#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/results.h"

/* Only this many lines of a case's output or log are shown. The other formats have them all. */
#define FIRST_LINES 50
#define LAST_LINES 15

static void print_block(FILE *stream, const char *title, const char *text)
{
	unsigned int count = 0;
	const char *last;

	if (!text)
		return;
	last = text_last_lines(text, LAST_LINES);
	terminal_print(stream, STYLE_DIM, "  %s:\n", title);
	for (int length; *text; text += length + (text[length] != '\0')) {
		if (count++ == FIRST_LINES && text < last) {
			terminal_print(stream, STYLE_DIM, "    [...]\n");
			text = last;
		}
		length = (int)strcspn(text, "\n");
		terminal_print(stream, STYLE_PLAIN, "    %.*s\n", length, text);
	}
}

static void print_heading(FILE *stream, const struct case_result *result)
{
	const struct status_info *info = &status_infos[result->status];
	g_autofree char *label = g_ascii_strup(info->name, -1);

	terminal_print(stream, info->style, "%s", label);
	terminal_print(stream, STYLE_BOLD, " %s", result->name);
	if (result->runs > 1 && result->failed_runs)
		fprintf(stream, " (in %u of %u runs)", result->failed_runs, result->runs);
	if (result->status == CASE_XPASS)
		fputs(": this known bug no longer occurs", stream);
	if (result->reason)
		terminal_print(stream, STYLE_PLAIN, ": %s", result->reason);
	fputc('\n', stream);
}

static void print_in_full(FILE *stream, const struct results *results,
			  const struct case_result *result)
{
	g_autofree char *rerun = results_rerun(results, result);

	print_heading(stream, result);
	print_block(stream, "output", result->output);
	print_block(stream, "kernel log", result->log);
	if (rerun) {
		terminal_print(stream, STYLE_DIM, "  rerun: ");
		terminal_print(stream, STYLE_PLAIN, "%s\n", rerun);
	}
	if (case_failed(result))
		fputc('\n', stream);
}

/* Prints one line for each reason. It names the first case that was skipped for that reason. */
static void print_skips(FILE *stream, const struct results *results)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) firsts = g_ptr_array_new();

	for (guint i = 0; i < results->cases->len; i++) {
		struct case_result *result = results->cases->pdata[i];
		char *reason = result->reason ?: "";
		size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, reason));

		if (result->status == CASE_SKIP &&
		    g_hash_table_insert(counts, reason, GSIZE_TO_POINTER(count + 1)))
			g_ptr_array_add(firsts, result);
	}
	for (guint i = 0; i < firsts->len; i++) {
		const struct case_result *first = firsts->pdata[i];
		size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, first->reason ?: ""));

		terminal_print(stream, STYLE_DIM, "SKIP %s", first->name);
		if (count > 1)
			terminal_print(stream, STYLE_DIM, " and %zu more", count - 1);
		terminal_print(stream, STYLE_DIM, ": %s\n", first->reason ?: "no reason given");
	}
}

static void print_coverage_row(FILE *stream, const struct file_coverage *file)
{
	terminal_print(stream, STYLE_PLAIN, "  %-32s %5u of %5u  %5.1f%%\n", file->path,
		       file->lines_hit, file->lines, file_coverage_percent(file));
}

static void print_coverage(FILE *stream, const GArray *coverage)
{
	struct file_coverage total = { .path = "total" };

	if (!coverage->len)
		return;
	terminal_print(stream, STYLE_BOLD, "Lines run:\n");
	for (guint i = 0; i < coverage->len; i++) {
		const struct file_coverage *file =
			&g_array_index(coverage, struct file_coverage, i);

		print_coverage_row(stream, file);
		total.lines += file->lines;
		total.lines_hit += file->lines_hit;
	}
	print_coverage_row(stream, &total);
}

static void print_totals(FILE *stream, const struct results *results)
{
	g_autofree char *kernel = results_kernel_text(results);
	g_autofree char *counts = results_tally_text(results);

	terminal_print(stream, results_status(results) == STATUS_OK ? STYLE_GOOD : STYLE_BAD, "%s",
		       counts);
	terminal_print(stream, STYLE_PLAIN, " on %s", kernel);
	if (results->shard)
		fprintf(stream, ", shard %u/%u", results->shard, results->shard_count);
	if (results->seconds)
		fprintf(stream, " in %.1f s", results->seconds);
	fputc('\n', stream);
}

void results_print_text(FILE *stream, const struct results *results, bool verbose)
{
	if (!verbose)
		print_skips(stream, results);
	for (guint i = 0; i < results->cases->len; i++) {
		const struct case_result *result = results->cases->pdata[i];

		if (verbose && !case_failed(result))
			print_in_full(stream, results, result);
		else if (result->status == CASE_XFAIL || result->status == CASE_XPASS)
			print_heading(stream, result);
	}
	for (guint i = 0; i < results->cases->len; i++) {
		if (case_failed(results->cases->pdata[i]))
			print_in_full(stream, results, results->cases->pdata[i]);
	}
	print_coverage(stream, results->coverage);
	print_totals(stream, results);
}
