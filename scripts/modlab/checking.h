/* SPDX-License-Identifier: GPL-2.0 */
/* `modlab check`, for other commands too. */
#ifndef MODLAB_MODLAB_CHECKING_H
#define MODLAB_MODLAB_CHECKING_H

#include "scripts/check/check.h"

/* Prints the results in options->format, and returns the exit status. */
[[nodiscard]] int check_report(const struct options *options, const struct kernel *kernel,
			       const GPtrArray *results);

/* Checks the modules, and then reports likewise. */
[[nodiscard]] int check_command(const struct options *options, const struct check_request *request,
				GError **error);

#endif
