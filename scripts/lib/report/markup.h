/* SPDX-License-Identifier: GPL-2.0 */
/* Writes XML and HTML safely, even if their text comes from a module or a guest. */
#ifndef MODLAB_REPORT_MARKUP_H
#define MODLAB_REPORT_MARKUP_H

#include <glib.h>
#include <stdio.h>

/*
 * Prints @format, which is markup and may use only %s, %d, %u and %%. Each string argument is
 * escaped, so it is safe as an element's content or inside a quoted attribute.
 */
void markup_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Prints the start of a page, including its heading. The page cannot load files or run scripts.
 * @css, which may be NULL, can use colour variables that adapt to the reader's light or dark theme:
 * --text, --muted, --page, --panel, --line, --accent, --good, --bad and --warning. For backgrounds,
 * add "-fill" to the last three. The CSS classes "good", "bad", "warning" and "muted" set the
 * colour of text.
 */
void html_begin(FILE *stream, const char *title, const char *css);
void html_end(FILE *stream);

#endif
