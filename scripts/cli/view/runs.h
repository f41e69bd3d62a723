/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the output of `modlab test` and `modlab report`. */
#ifndef MODLAB_CLI_VIEW_RUNS_H
#define MODLAB_CLI_VIEW_RUNS_H

#include "scripts/cli/command.h"

/* Prints each struct results in @runs, compared with the first. KTAP allows only one run. */
void cli_runs_print(const GPtrArray *runs, enum output_format format, bool verbose);

#endif
