/* SPDX-License-Identifier: GPL-2.0 */
/* How other commands explain a load that failed in their guest. */
#ifndef MODLAB_CLI_EXPLAINING_H
#define MODLAB_CLI_EXPLAINING_H

#include <stdio.h>

#include "scripts/cli/command.h"

/*
 * Prints why each of @files would be refused, and what else @log shows to have been refused.
 * @files, NULL-terminated, are the host's copies; @log is kmsg records or dmesg's text. Either may
 * be NULL. Returns whether there was anything to say. Trouble in finding out is passed over.
 */
bool cli_explain_failure(const struct kernel *kernel, const struct options *options,
			 const char *const *files, const char *log, FILE *stream);

#endif
