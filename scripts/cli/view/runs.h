/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `modlab test` and `modlab report`. */
#ifndef MODLAB_CLI_VIEW_RUNS_H
#define MODLAB_CLI_VIEW_RUNS_H

#include "scripts/lib/lab/options.h"

/* Prints a list of struct results, comparing later ones with the first. KTAP takes only one. */
void cli_runs_print(const GPtrArray *runs, enum format format, bool verbose);

#endif
