/* SPDX-License-Identifier: GPL-2.0 */
/* One HTML page of cases by kernels, with each case's logs a click away. */
#ifndef MODLAB_REPORT_MATRIX_H
#define MODLAB_REPORT_MATRIX_H

#include "scripts/lib/report/results.h"

/* @runs is a list of struct results. Later ones are compared with the first. */
void matrix_print(FILE *stream, const GPtrArray *runs);

#endif
