/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the results of `modlab explain` as text, or converts them to JSON. */
#ifndef MODLAB_CLI_VIEW_VERDICTS_H
#define MODLAB_CLI_VIEW_VERDICTS_H

#include "scripts/lib/report/json.h"
#include "scripts/tools/explain/verdict.h"

void cli_verdict_print(FILE *stream, const struct verdict *verdict);

/*
 * With many verdicts, this hides the modules that would load, unless @all is set. @kernel is the
 * kernel's release, or NULL if the verdicts come from a log.
 */
void cli_verdicts_print(FILE *stream, const GPtrArray *verdicts, const char *kernel, bool all);

json_t *cli_verdicts_json(const GPtrArray *verdicts, const char *kernel);

#endif
