/* SPDX-License-Identifier: GPL-2.0 */
/* Prints Markdown, as parsed by libcmark, on a terminal. */
#ifndef MODLAB_REPORT_MARKDOWN_H
#define MODLAB_REPORT_MARKDOWN_H

#include <cmark.h>
#include <stdio.h>

/* Returns the text of a heading or a paragraph, without its markup. */
char *markdown_plain_text(cmark_node *node);

/* Prints a block, such as a paragraph or a list, wrapped at @width columns. HTML is left out. */
void markdown_print(FILE *stream, cmark_node *block, unsigned int width);

/* Prints @text indented, like a code block. */
void markdown_print_code(FILE *stream, const char *text);

#endif
