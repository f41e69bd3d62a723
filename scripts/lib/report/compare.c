// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/compare.h"

#include "scripts/lib/base/text.h"

const struct change_info change_infos[] = {
	[CHANGE_REGRESSED] = { .key = "regressed", .title = "Regressed", .style = STYLE_BAD },
	[CHANGE_STILL_FAILING] = { .key = "still_failing",
				   .title = "Still failing",
				   .style = STYLE_BAD },
	[CHANGE_STARTED_FAILING] = { .key = "started_failing",
				     .title = "Started running, and fails",
				     .style = STYLE_BAD },
	[CHANGE_STOPPED] = { .key = "stopped", .title = "Stopped running", .style = STYLE_WARNING },
	[CHANGE_FIXED] = { .key = "fixed", .title = "Fixed", .style = STYLE_GOOD },
	[CHANGE_STARTED] = { .key = "started", .title = "Started running", .style = STYLE_PLAIN },
};

static bool ran(const struct case_result *result)
{
	return result && result->status != CASE_SKIP;
}

/* A case that meets a known bug does not fail the run, but it does not count as working. */
static bool works(const struct case_result *result)
{
	return result->status == CASE_PASS || result->status == CASE_XPASS;
}

enum case_change change_between(const struct case_result *before, const struct case_result *after)
{
	if (!ran(after))
		return ran(before) ? CHANGE_STOPPED : CHANGE_NONE;
	if (!ran(before))
		return case_failed(after) ? CHANGE_STARTED_FAILING : CHANGE_STARTED;
	if (case_failed(after))
		return works(before) ? CHANGE_REGRESSED : CHANGE_STILL_FAILING;
	if (works(before) != works(after))
		return works(after) ? CHANGE_FIXED : CHANGE_REGRESSED;
	return CHANGE_NONE;
}

GPtrArray *runs_case_names(const GPtrArray *runs)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *names = g_ptr_array_new();

	for (guint i = 0; i < runs->len; i++) {
		const struct results *run = runs->pdata[i];

		for (guint j = 0; j < run->cases->len; j++) {
			const struct case_result *result = run->cases->pdata[j];

			if (g_hash_table_add(seen, result->name))
				g_ptr_array_add(names, result->name);
		}
	}
	g_ptr_array_sort(names, text_compare);
	return names;
}

struct args runs_changed_cases(const GPtrArray *runs, guint index, const GPtrArray *names,
			       enum case_change change)
{
	struct args found = {};

	for (guint i = 0; i < names->len; i++) {
		if (change_between(results_find(runs->pdata[0], names->pdata[i]),
				   results_find(runs->pdata[index], names->pdata[i])) == change)
			args_add(&found, names->pdata[i]);
	}
	return found;
}

enum status runs_status(const GPtrArray *runs)
{
	g_autoptr(GPtrArray) names = runs_case_names(runs);
	enum status status = STATUS_OK;

	if (runs->len == 1)
		return results_status(runs->pdata[0]);
	for (guint i = 1; i < runs->len; i++) {
		g_auto(args) regressed = runs_changed_cases(runs, i, names, CHANGE_REGRESSED);

		if (regressed.count || results_status(runs->pdata[i]) == STATUS_FAILED)
			return STATUS_FAILED;
		if (results_status(runs->pdata[i]) == STATUS_UNTESTABLE)
			status = STATUS_UNTESTABLE;
	}
	return status;
}

static const char *status_text(const struct case_result *result)
{
	return result ? status_infos[result->status].name : "absent";
}

static void print_run(FILE *stream, const char *role, const struct results *run)
{
	g_autofree char *kernel = results_kernel_text(run);
	g_autofree char *counts = results_tally_text(run);

	terminal_print(stream, STYLE_BOLD, "%s %s", role, kernel);
	fprintf(stream, ": %s\n", counts);
}

static void print_case(FILE *stream, const struct results *first, const struct results *run,
		       const char *name)
{
	const struct case_result *after = results_find(run, name);
	g_autofree char *rerun = after ? results_rerun(run, after) : NULL;

	terminal_print(stream, STYLE_PLAIN, "    %s: %s -> %s", name,
		       status_text(results_find(first, name)), status_text(after));
	if (after && after->reason)
		terminal_print(stream, STYLE_PLAIN, ": %s", after->reason);
	fputc('\n', stream);
	if (rerun)
		terminal_print(stream, STYLE_DIM, "      rerun: %s\n", rerun);
}

static void print_changes(FILE *stream, const GPtrArray *runs, guint index, const GPtrArray *names)
{
	const struct results *first = runs->pdata[0], *run = runs->pdata[index];
	bool any = false;

	print_run(stream, "To", run);
	if (first->kernel.config_sha256 && run->kernel.config_sha256 &&
	    !g_str_equal(first->kernel.config_sha256, run->kernel.config_sha256))
		terminal_print(stream, STYLE_DIM, "  The configs differ.\n");
	for (enum case_change change = 0; change < CHANGE_NONE; change++) {
		g_auto(args) found = runs_changed_cases(runs, index, names, change);

		if (found.count)
			terminal_print(stream, change_infos[change].style, "  %s (%zu)\n",
				       change_infos[change].title, found.count);
		for (size_t i = 0; i < found.count; i++)
			print_case(stream, first, run, found.words[i]);
		any |= found.count > 0;
	}
	if (!any)
		fputs("  No case changed.\n", stream);
}

void comparison_print_text(FILE *stream, const GPtrArray *runs)
{
	g_autoptr(GPtrArray) names = runs_case_names(runs);

	print_run(stream, "From", runs->pdata[0]);
	for (guint i = 1; i < runs->len; i++)
		print_changes(stream, runs, i, names);
}

json_t *comparison_to_json(const GPtrArray *runs)
{
	g_autoptr(GPtrArray) names = runs_case_names(runs);
	json_t *summaries = json_array();

	for (guint i = 0; i < runs->len; i++) {
		json_t *summary = results_to_json(runs->pdata[i]);

		json_object_del(summary, "format_version");
		json_object_del(summary, "cases");
		for (enum case_change change = 0; i && change < CHANGE_NONE; change++) {
			g_auto(args) found = runs_changed_cases(runs, i, names, change);

			json_object_set_new(summary, change_infos[change].key,
					    json_texts(found.words));
		}
		json_array_append_new(summaries, summary);
	}
	return json_pack("{s:i, s:o}", "format_version", RESULTS_FORMAT_VERSION, "runs", summaries);
}
