/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out the preprocessor's one long line for a reader. */
#ifndef MODLAB_EXPAND_LAYOUT_H
#define MODLAB_EXPAND_LAYOUT_H

#include <glib.h>

/*
 * Puts statements, initialisers and assembler directives on lines of their own, indented, and
 * folds those wider than @width. Adjacent strings are joined and empty statements dropped;
 * otherwise only white space changes. Each line ends in a newline.
 */
char *expand_layout_code(const char *code, unsigned int width);

/* Folds plain @text at spaces. The first line has @indent spaces, and the others a few more. */
void expand_layout_fold(GString *out, const char *text, unsigned int indent, unsigned int width);

#endif
