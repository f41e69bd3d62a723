/* SPDX-License-Identifier: GPL-2.0 */
/* Prints an HTML page with a row per case and a column per run. Clicking a row shows its logs. */
#ifndef MODLAB_REPORT_MATRIX_H
#define MODLAB_REPORT_MATRIX_H

#include "scripts/lib/report/results.h"

/* @runs holds pointers to struct results. Each later run is compared with the first. */
void matrix_print(FILE *stream, const GPtrArray *runs);

#endif
