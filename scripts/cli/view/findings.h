/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `modlab check`, which `modlab lesson --grade` also uses. */
#ifndef MODLAB_CLI_VIEW_FINDINGS_H
#define MODLAB_CLI_VIEW_FINDINGS_H

#include "scripts/tools/check/check.h"

/* Prints the @results of check_modules() in the chosen format, and returns the exit status. */
[[nodiscard]] int cli_check_report(const struct kernel *kernel, const GPtrArray *results);

#endif
