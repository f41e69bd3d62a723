/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the kernel's warnings and other reports. */
#ifndef MODLAB_CLI_VIEW_SPLATS_H
#define MODLAB_CLI_VIEW_SPLATS_H

#include <stdio.h>

/*
 * Prints the reports in @log, which is from klog_plain(), up to a limit. Skips duplicates, and
 * reports whose title is in @shown, the text that the user has already seen.
 */
void cli_splats_print(FILE *stream, const char *log, const char *shown);

#endif
