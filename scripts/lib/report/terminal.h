/* SPDX-License-Identifier: GPL-2.0 */
/* Prints text and progress messages on a terminal. */
#ifndef MODLAB_REPORT_TERMINAL_H
#define MODLAB_REPORT_TERMINAL_H

#include <stdio.h>

#include "scripts/lib/base/progress.h"

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_BAD,
	STYLE_WARNING,
};

/*
 * Prints control characters in a visible form, so text from a module or a guest is safe. The style
 * is used only if @stream is a terminal and the variable NO_COLOR is not set.
 */
void terminal_print(FILE *stream, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Shows a progress message on standard error. Pass this function to progress_set_sink(). */
void terminal_progress(enum progress_kind kind, const char *text);

#endif
