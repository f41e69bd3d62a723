/* SPDX-License-Identifier: GPL-2.0 */
/* Writing for people. */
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
 * Prints with control characters spelt out, so arguments may be anyone's text. The style shows
 * only on a terminal, and not with NO_COLOR.
 */
void terminal_print(FILE *stream, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The progress sink for standard error. */
void terminal_progress(enum progress_kind kind, const char *text);

#endif
