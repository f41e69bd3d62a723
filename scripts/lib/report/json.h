/* SPDX-License-Identifier: GPL-2.0 */
/* JSON out of text that may be anyone's. */
#ifndef MODLAB_REPORT_JSON_H
#define MODLAB_REPORT_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/*
 * Like json_string(), which gives up on invalid UTF-8; here such bytes become U+FFFD. A NULL @text
 * gives null. In json_pack(), pass the result as "o".
 */
json_t *json_text(const char *text);

/* An array of json_text(). @strings is NULL-terminated, or NULL. */
json_t *json_texts(const char *const *strings);

/* Prints @value indented, in ASCII and with a final newline, and takes over the reference. */
void json_print(FILE *stream, json_t *value);

#endif
