/* SPDX-License-Identifier: GPL-2.0 */
/* The views of what explain has found. */
#ifndef MODLAB_VIEW_VERDICTS_H
#define MODLAB_VIEW_VERDICTS_H

#include "scripts/explain/verdict.h"
#include "scripts/report/json.h"

void verdict_print(FILE *stream, const struct verdict *verdict);

/* Of many, only those that may not load are shown, unless @all. @kernel is NULL for a log's. */
void verdicts_print(FILE *stream, const GPtrArray *verdicts, const char *kernel, bool all);

json_t *verdicts_json(const GPtrArray *verdicts, const char *kernel);

#endif
