/* SPDX-License-Identifier: GPL-2.0 */
/* `modlab check`, for other commands too. */
#ifndef MODLAB_CLI_CHECKING_H
#define MODLAB_CLI_CHECKING_H

#include "scripts/tools/check/check.h"

/* Prints the results in options->format, and returns the exit status. */
[[nodiscard]] int cli_check_report(const struct options *options, const struct kernel *kernel,
				   const GPtrArray *results);

/* Checks the modules, and then reports likewise. */
[[nodiscard]] int cli_check_command(const struct options *options,
				    const struct check_request *request, GError **error);

#endif
