/* SPDX-License-Identifier: GPL-2.0 */
/* Lets subcommands other than `modlab explain` say why a module failed to load in a guest. */
#ifndef MODLAB_CLI_EXPLAINING_H
#define MODLAB_CLI_EXPLAINING_H

#include <stdio.h>

#include "scripts/cli/command.h"

/*
 * Prints why the kernel would refuse each of @files, and any other refusal that @log shows. @files
 * is a NULL-terminated list of paths on the host, and @log is text from /dev/kmsg or dmesg. Either
 * may be NULL. Returns whether it printed anything. It ignores its own errors.
 */
bool cli_explain_failure(const struct kernel *kernel, const struct options *options,
			 const char *const *files, const char *log, FILE *stream);

#endif
