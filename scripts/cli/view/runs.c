// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/runs.h"

#include "scripts/lib/report/compare.h"
#include "scripts/lib/report/matrix.h"

void cli_runs_print(const GPtrArray *runs, enum output_format format, bool verbose)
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
		results_print_text(stdout, only, verbose);
	else
		comparison_print_text(stdout, runs);
}
