/* SPDX-License-Identifier: GPL-2.0 */
/* Text that came from a user, a file or a guest. */
#ifndef MODLAB_BASE_TEXT_H
#define MODLAB_BASE_TEXT_H

#include <glib.h>

/*
 * Returns @text as valid UTF-8 that is safe to print. Control characters other than newline and tab
 * are written as escapes, and the CR of a CRLF is dropped. If @size is -1, @text is a string.
 */
char *text_printable(const char *text, gssize size);

/* Holds the first bytes of a character until the rest arrives. It must start out zeroed. */
struct text_stream {
	char pending[4];
	size_t size;
};

/* text_printable() for text that comes in pieces, which might split a character. */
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
 * loop's body may change the copy, which is valid until the next line. @text may be NULL.
 */
#define text_for_each_line(line, text)                                                        \
	for ([[gnu::cleanup(                                                                  \
		     text_lines_clear)]] struct text_lines line##_state = { .rest = (text) }; \
	     line##_state.rest; line##_state.rest = NULL)                                     \
		for (char *line; (line = text_lines_next(&line##_state));)

/* Returns the start of the last @count lines of @text. */
const char *text_last_lines(const char *text, unsigned int count);

/* Returns what group 1 of the regular expression @pattern captures in its first match, or NULL. */
char *text_capture(const char *pattern, const char *text);

/* Compares two elements of an array of strings, for sorting. */
int text_compare(const void *a, const void *b);

/* Returns the edit distance (Levenshtein) between @a and @b, ignoring case. */
size_t text_distance(const char *a, const char *b);

/* Returns the name most like @word in the NULL-terminated @names, or NULL if @names is empty. */
const char *text_nearest(const char *word, const char *const *names);

#endif
