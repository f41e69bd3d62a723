/* SPDX-License-Identifier: GPL-2.0 */
/* Text that came from a user, a file or a guest. */
#ifndef MODLAB_BASE_TEXT_H
#define MODLAB_BASE_TEXT_H

#include <glib.h>

/*
 * Valid UTF-8 that cannot drive a terminal: control characters other than newline and tab are
 * spelt out, and the CR of a CRLF is dropped. A @size of -1 means up to the first NUL.
 */
char *text_printable(const char *text, gssize size);

/* Holds the first bytes of a character until the rest arrives. It must start out zeroed. */
struct text_stream {
	char pending[4];
	size_t size;
};

/* text_printable() for text that comes in pieces, which may split a character. */
char *text_stream_printable(struct text_stream *stream, const char *bytes, size_t size);

/* The state of text_for_each_line(). */
struct text_lines {
	const char *rest;
	char *line;
};

void text_lines_clear(struct text_lines *lines);
char *text_lines_next(struct text_lines *lines);

/*
 * Declares @line and sets it to a copy of each line of @text in turn, without its LF or CRLF. The
 * loop's body may change the copy, which is valid until the next turn. @text may be NULL.
 */
#define text_for_each_line(line, text)                                                        \
	for ([[gnu::cleanup(                                                                  \
		     text_lines_clear)]] struct text_lines line##_state = { .rest = (text) }; \
	     line##_state.rest; line##_state.rest = NULL)                                     \
		for (char *line; (line = text_lines_next(&line##_state));)

/* Returns the start of the last @count lines of @text. */
const char *text_last_lines(const char *text, unsigned int count);

/* The first group of the regular expression @pattern where it first matches @text, or NULL. */
char *text_capture(const char *pattern, const char *text);

/* Compares two elements of an array of strings, for sorting. */
int text_compare(const void *a, const void *b);

/* Levenshtein's distance, ignoring case. */
size_t text_distance(const char *a, const char *b);

/* The one of the NULL-terminated @names that is closest to @word; NULL if there are none. */
const char *text_nearest(const char *word, const char *const *names);

#endif
