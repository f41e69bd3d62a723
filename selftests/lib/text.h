/* SPDX-License-Identifier: GPL-2.0 */
/* Formats and searches text. Each case is a process of its own, so it need not free strings. */
#ifndef MODLAB_SELFTESTS_TEXT_H
#define MODLAB_SELFTESTS_TEXT_H

/* Returns a new formatted string, as in file_text(format("/sys/module/%s/taint", name)). */
char *format(const char *template, ...) __attribute__((format(printf, 1, 2)));

/* Counts the non-overlapping occurrences of the string @piece in @text. */
unsigned int text_count(const char *text, const char *piece);

/*
 * Searches @text for the NULL-terminated list @pieces, in order. Returns the first string that is
 * not found after the previous one, or NULL if all are found.
 */
const char *text_out_of_order(const char *text, const char *const *pieces);

#endif
