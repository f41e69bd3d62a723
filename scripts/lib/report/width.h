/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODLAB_REPORT_WIDTH_H
#define MODLAB_REPORT_WIDTH_H

#include <stdio.h>

/* The columns to lay text out for: $COLUMNS, or else the terminal's, or else @usual. */
unsigned int terminal_width(FILE *stream, unsigned int usual);

/* The rows of the terminal, or UINT_MAX if there is none. */
unsigned int terminal_height(FILE *stream);

#endif
