/* SPDX-License-Identifier: GPL-2.0 */
/* `modlab check`, for other commands too. */
#ifndef MODLAB_MODLAB_CHECKING_H
#define MODLAB_MODLAB_CHECKING_H

#include "scripts/check/check.h"

/* Prints the results in options->format, and returns the exit status. */
[[nodiscard]] int check_command(const struct options *options, const struct check_request *request,
				GError **error);

#endif
