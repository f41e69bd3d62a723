/* SPDX-License-Identifier: GPL-2.0 */
/* Showing the kernel's warnings and other reports. */
#ifndef MODLAB_CLI_VIEW_SPLATS_H
#define MODLAB_CLI_VIEW_SPLATS_H

#include <stdio.h>

/* Prints the reports in a plain @log, each once. Those that @shown quotes are left out. */
void cli_splats_print(FILE *stream, const char *log, const char *shown);

/* Says that there was one, of which the text is gone. */
void cli_splats_print_lost(FILE *stream);

#endif
