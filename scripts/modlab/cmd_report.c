// SPDX-License-Identifier: GPL-2.0
#include "scripts/modlab/command.h"
#include "scripts/report/compare.h"
#include "scripts/report/matrix.h"

static void print_runs(const GPtrArray *runs, enum format format)
{
	const struct results *only = runs->len == 1 ? runs->pdata[0] : NULL;

	if (format == FORMAT_KTAP)
		results_print_ktap(stdout, only);
	else if (format == FORMAT_JSON)
		json_print(stdout, only ? results_to_json(only) : comparison_to_json(runs));
	else if (format == FORMAT_JUNIT)
		results_print_junit(stdout, runs);
	else if (format == FORMAT_HTML)
		matrix_print(stdout, runs);
	else if (only)
		results_print_text(stdout, only, false);
	else
		comparison_print_text(stdout, runs);
}

static int run_report(const struct options *options, char **args, GError **error)
{
	g_autoptr(GPtrArray) runs = NULL;

	if (!args[0]) {
		fail(error, STATUS_USAGE,
		     "report needs a file\nSave a run with `modlab test --format json > run.json`.");
		return STATUS_USAGE;
	}
	runs = runs_load((const char *const *)args, error);
	if (!runs)
		return STATUS_USAGE;
	if (options->format == FORMAT_KTAP && runs->len > 1) {
		fail(error, STATUS_USAGE,
		     "KTAP holds one run, and these files make %u\nUse another --format.",
		     runs->len);
		return STATUS_USAGE;
	}
	print_runs(runs, options->format);
	return runs_status(runs);
}

static const struct command report_command = {
	.name = "report",
	.order = 110,
	.arguments = "RESULT.json...",
	.summary = "Merge the shards of a test run, and compare runs with the first",
	.examples = "  modlab report shard-*.json --format junit > results.xml\n"
		    "  modlab report before.json after.json\n"
		    "  modlab report 6.1.json 6.12.json next.json --format html > matrix.html\n",
	.formats = FORMAT_TEXT | FORMAT_KTAP | FORMAT_JSON | FORMAT_JUNIT | FORMAT_HTML,
	.run = run_report,
};
COMMAND(report_command);
