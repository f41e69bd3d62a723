// SPDX-License-Identifier: GPL-2.0
#include "scripts/modlab/command.h"

static const struct command run_command = {
	.name = "run",
	.order = 20,
	.arguments = "-- COMMAND...",
	.summary = "Run a command in a pristine guest",
};
COMMAND(run_command);
