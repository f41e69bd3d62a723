/* SPDX-License-Identifier: GPL-2.0 */
/* Formatting the preprocessor's output, which is one long line, so that people can read it. */
#ifndef MODLAB_EXPAND_LAYOUT_H
#define MODLAB_EXPAND_LAYOUT_H

#include <glib.h>

/*
 * Puts each statement, initialiser and assembler directive on an indented line of its own, and
 * folds lines wider than @width. Adjacent strings are joined and empty statements are dropped.
 * Apart from that, only white space changes. Each line ends in a newline.
 */
char *expand_layout_code(const char *code, unsigned int width);

/* Appends @text, folded at spaces. The first line has @indent spaces, and the others four more. */
void expand_layout_fold(GString *out, const char *text, unsigned int indent, unsigned int width);

#endif
