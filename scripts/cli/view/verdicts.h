/* SPDX-License-Identifier: GPL-2.0 */
/* The views of what explain has found. */
#ifndef MODLAB_CLI_VIEW_VERDICTS_H
#define MODLAB_CLI_VIEW_VERDICTS_H

#include "scripts/lib/report/json.h"
#include "scripts/tools/explain/verdict.h"

void cli_verdict_print(FILE *stream, const struct verdict *verdict);

/* Of many, only those that may not load are shown, unless @all. @kernel is NULL for a log's. */
void cli_verdicts_print(FILE *stream, const GPtrArray *verdicts, const char *kernel, bool all);

json_t *cli_verdicts_json(const GPtrArray *verdicts, const char *kernel);

#endif
