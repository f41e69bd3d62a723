/* SPDX-License-Identifier: GPL-2.0 */
/* The output of `modlab check`, which `modlab lesson --grade` also uses. */
#ifndef MODLAB_CLI_CHECKING_H
#define MODLAB_CLI_CHECKING_H

#include "scripts/tools/check/check.h"

/* Prints the results in the format that --format has chosen, and returns the exit status. */
[[nodiscard]] int cli_check_report(const struct kernel *kernel, const GPtrArray *results);

#endif
