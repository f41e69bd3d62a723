/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the size of the terminal. */
#ifndef MODLAB_REPORT_WIDTH_H
#define MODLAB_REPORT_WIDTH_H

#include <stdio.h>

/* Returns the width for text: $COLUMNS if it is set, else the terminal's width, else @usual. */
unsigned int terminal_width(FILE *stream, unsigned int usual);

/* Returns the number of rows, or UINT_MAX if @stream is not a terminal. */
unsigned int terminal_height(FILE *stream);

#endif
