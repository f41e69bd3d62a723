/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the results of `modlab check`. @results holds a struct check_result for each module. */
#ifndef MODLAB_CLI_VIEW_FINDINGS_H
#define MODLAB_CLI_VIEW_FINDINGS_H

#include <stdio.h>

#include "scripts/tools/check/finding.h"

void cli_findings_print_text(FILE *stream, const char *release, const GPtrArray *results);
void cli_findings_print_json(FILE *stream, const char *release, const GPtrArray *results);
void cli_findings_print_junit(FILE *stream, const GPtrArray *results);
void cli_findings_print_html(FILE *stream, const char *release, const GPtrArray *results);

#endif
