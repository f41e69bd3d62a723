/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the kernel's warnings and other reports. */
#ifndef MODLAB_CLI_VIEW_SPLATS_H
#define MODLAB_CLI_VIEW_SPLATS_H

#include <stdio.h>

/* Prints each report in @log once, unless the text @shown quotes it. @log is from klog_plain(). */
void cli_splats_print(FILE *stream, const char *log, const char *shown);

#endif
