/* SPDX-License-Identifier: GPL-2.0 */
/* Parsing a subcommand's command line. */
#ifndef MODLAB_CLI_OPTIONS_H
#define MODLAB_CLI_OPTIONS_H

#include "scripts/cli/command.h"

/*
 * Fills @options from @argv, whose first element is the command's name, and returns the remaining
 * arguments. @options and the result stay valid for the life of the process. Exits after --help.
 */
[[nodiscard]] char **cli_options_parse(const struct command *command, char **argv,
				       struct options *options, GError **error);

/* Returns the OPTIONS_GUEST options that the user gave, as arguments for a child modlab. */
char **cli_options_guest_words(const struct options *options);

#endif
