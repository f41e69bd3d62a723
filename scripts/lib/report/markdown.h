/* SPDX-License-Identifier: GPL-2.0 */
/* Markdown on a terminal. */
#ifndef MODLAB_REPORT_MARKDOWN_H
#define MODLAB_REPORT_MARKDOWN_H

#include <cmark.h>
#include <stdio.h>

/* The words of a heading or a paragraph, without their markup. */
char *markdown_plain_text(cmark_node *node);

/* Prints a block, filled to @width columns. HTML is left out. */
void markdown_print(FILE *stream, cmark_node *block, unsigned int width);

/* Prints @text as a code block would be. */
void markdown_print_code(FILE *stream, const char *text);

#endif
