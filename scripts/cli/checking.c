// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/checking.h"

#include "scripts/cli/command.h"
#include "scripts/cli/view/findings.h"

int cli_check_report(const struct kernel *kernel, const GPtrArray *results)
{
	if (cli_output_format() == FORMAT_JSON)
		cli_findings_print_json(stdout, kernel->release, results);
	else if (cli_output_format() == FORMAT_JUNIT)
		cli_findings_print_junit(stdout, results);
	else if (cli_output_format() == FORMAT_HTML)
		cli_findings_print_html(stdout, kernel->release, results);
	else
		cli_findings_print_text(stdout, kernel->release, results);

	for (guint i = 0; i < results->len; i++)
		if (check_result_status(results->pdata[i]) == CHECK_HAS_FINDINGS)
			return STATUS_FAILED;
	return STATUS_OK;
}
