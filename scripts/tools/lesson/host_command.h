/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a lesson may do on the host. A lesson can come from anyone, so it gets no shell, no
 * Makefile and no path outside its own files: only the modlab commands and options listed in
 * host_command.c.
 */
#ifndef MODLAB_LESSON_HOST_COMMAND_H
#define MODLAB_LESSON_HOST_COMMAND_H

#include "scripts/lib/base/error.h"

struct host_command {
	char **argv; /* from the subcommand on; each option is apart from its value */
	bool starts_guest; /* it is `modlab shell` */
	GPtrArray *names; /* the words that may name a file, without "./" or ":LINE" */
};

[[nodiscard]] struct host_command *lesson_host_command_parse(const char *line, GError **error);
void lesson_host_command_free(struct host_command *command);

/* Whether a lesson could give @option to this command. */
bool lesson_host_command_takes(const struct host_command *command, const char *option);

/* The last value of an option such as "--kernel", or NULL. */
const char *lesson_host_command_value(const struct host_command *command, const char *option);

/* All of its values. The caller frees the array but not the strings. */
const char **lesson_host_command_values(const struct host_command *command, const char *option);

/* Fails unless it is safe to write @text to a file called @name, and to build from it. */
[[nodiscard]] bool lesson_host_file_check(const char *name, const char *text, GError **error);

#endif
