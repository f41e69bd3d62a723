/* SPDX-License-Identifier: GPL-2.0 */
/* Making and searching text. Each case is a process, so what these return is never freed. */
#ifndef MODLAB_SELFTESTS_TEXT_H
#define MODLAB_SELFTESTS_TEXT_H

/* Formats a string: file_text(format("/sys/module/%s/taint", name)). */
char *format(const char *template, ...) __attribute__((format(printf, 1, 2)));

/* How often @piece occurs in @text, without overlaps. */
unsigned int text_count(const char *text, const char *piece);

/* The first of the NULL-terminated @pieces that does not follow the one before it, or NULL. */
const char *text_out_of_order(const char *text, const char *const *pieces);

#endif
