// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/command.h"
#include "scripts/cli/view/runs.h"
#include "scripts/lib/report/compare.h"

static int run_report(const struct options *options, char **args, GError **error)
{
	g_autoptr(GPtrArray) runs = NULL;

	if (!args[0]) {
		fail(error, STATUS_USAGE,
		     "report needs a file\nSave a run with `modlab test --format json > run.json`.");
		return STATUS_USAGE;
	}
	runs = runs_load(ARGV_OF(args), error);
	if (!runs)
		return STATUS_USAGE;
	if (cli_output_format() == FORMAT_KTAP && runs->len > 1) {
		fail(error, STATUS_USAGE,
		     "KTAP can hold only one run, and these files contain %u\nUse another --format.",
		     runs->len);
		return STATUS_USAGE;
	}
	cli_runs_print(runs, cli_output_format(), false);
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
