// SPDX-License-Identifier: GPL-2.0
/* Prints KTAP (see Linux's Documentation/dev-tools/ktap.rst), with a block for each collection. */
#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/tap.h"

static void print_quoted(FILE *stream, const char *prefix, const char *text)
{
	text_for_each_line(line, text)
		terminal_print(stream, STYLE_PLAIN, "  # %s%s\n", prefix, line);
}

static char *legal_name(const char *name)
{
	return g_strdelimit(g_strdup(name), "#\n", '_');
}

static void print_case(FILE *stream, const struct results *results, guint number,
		       const struct case_result *result)
{
	const char *directive = status_infos[result->status].directive;
	const char *slash = strchr(result->name, '/');
	g_autofree char *name = legal_name(slash ? slash + 1 : result->name);
	g_autofree char *rerun = results_rerun(results, result);

	if (case_failed(result)) {
		print_quoted(stream, TAP_OUTPUT_PREFIX, result->output);
		print_quoted(stream, TAP_LOG_PREFIX, result->log);
		print_quoted(stream, "rerun: ", rerun);
	}
	terminal_print(stream, STYLE_PLAIN, "  %s %u %s", case_failed(result) ? "not ok" : "ok",
		       number, name);
	if (directive)
		fprintf(stream, " # %s", directive);

	/* The bracket keeps a reason that starts with "skip" from reading as a directive. */
	if (result->reason)
		terminal_print(stream, STYLE_PLAIN, directive ? " %s" : " # (%s)", result->reason);
	fputc('\n', stream);
}

/* Returns the index of the first case after @first that belongs to another collection. */
static guint collection_end(const GPtrArray *cases, guint first)
{
	g_autofree char *collection = case_collection(cases->pdata[first]);
	guint end;

	for (end = first + 1; end < cases->len; end++) {
		g_autofree char *next = case_collection(cases->pdata[end]);

		if (!g_str_equal(collection, next))
			break;
	}
	return end;
}

static void print_collection(FILE *stream, const struct results *results, guint number, guint first,
			     guint end)
{
	g_autofree char *collection = case_collection(results->cases->pdata[first]);
	g_autofree char *name = legal_name(collection);
	struct tally tally = {};

	terminal_print(stream, STYLE_PLAIN, "  KTAP version 1\n  # Subtest: %s\n  1..%u\n", name,
		       end - first);
	for (guint i = first; i < end; i++) {
		const struct case_result *result = results->cases->pdata[i];

		print_case(stream, results, i - first + 1, result);
		tally_add(&tally, result->status);
	}
	terminal_print(stream, STYLE_PLAIN, "%s %u %s%s\n", tally.failed ? "not ok" : "ok", number,
		       name, tally.of[CASE_SKIP] == tally.total ? " # SKIP" : "");
}

void results_print_ktap(FILE *stream, const struct results *results)
{
	g_autofree char *kernel = g_strdelimit(results_kernel_text(results), "\n", ' ');
	g_autofree char *counts = results_tally_text(results);
	const GPtrArray *cases = results->cases;
	guint count = 0;

	for (guint first = 0; first < cases->len; first = collection_end(cases, first))
		count++;
	fprintf(stream, "KTAP version 1\n1..%u\n", count);
	for (guint first = 0, number = 1; first < cases->len; number++) {
		guint end = collection_end(cases, first);

		print_collection(stream, results, number, first, end);
		first = end;
	}
	terminal_print(stream, STYLE_PLAIN, "# %s on %s\n", counts, kernel);
}
