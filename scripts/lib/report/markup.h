/* SPDX-License-Identifier: GPL-2.0 */
/* XML and HTML out of text that may be anyone's. */
#ifndef MODLAB_REPORT_MARKUP_H
#define MODLAB_REPORT_MARKUP_H

#include <glib.h>
#include <stdio.h>

/*
 * @format is markup, with plain %s, %d, %u and %% only. Strings are escaped, for content or for a
 * quoted attribute.
 */
void markup_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Starts a self-contained page, up to and including its heading. The page can load nothing from
 * elsewhere and run no script. It follows the reader's light or dark scheme, and @css, which may
 * be NULL, can use these colours: var(--text), --muted, --page, --panel, --line, --accent, and
 * --good, --bad and --warning, each also with a pale -fill. They are classes for text as well.
 */
void html_begin(FILE *stream, const char *title, const char *css);
void html_end(FILE *stream);

#endif
