/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The limits on what a lesson may do on the host. A lesson can come from anyone, so it gets no
 * shell, no makefile, and no path outside its own files. It may run only the modlab commands and
 * options that host_command.c lists.
 */
#ifndef MODLAB_LESSON_HOST_COMMAND_H
#define MODLAB_LESSON_HOST_COMMAND_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/error.h"

struct host_command {
	struct args argv; /* the words after "modlab" */
	struct args settings; /* pairs of words: an option that takes a value, and that value */
	struct args names; /* the words that might name a file, without "./" or ":LINE" */
	bool starts_guest; /* the command is `modlab shell` */
};

/* Fails with STATUS_USAGE if a lesson may not run @line. */
[[nodiscard]] struct host_command *lesson_host_command_parse(const char *line, GError **error);
void lesson_host_command_free(struct host_command *command);

/* Whether a lesson may give @option to this command. */
bool lesson_host_command_takes(const struct host_command *command, const char *option);

/* These return @option's last value (or NULL), and all of its values. @command may be NULL. */
const char *lesson_host_command_value(const struct host_command *command, const char *option);
struct args lesson_host_command_values(const struct host_command *command, const char *option);

/* Fails unless it is safe to write @text to a file called @name, and to build from it. */
[[nodiscard]] bool lesson_host_file_check(const char *name, const char *text, GError **error);

#endif
