/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JSON safely, even if its text comes from a module or a guest. */
#ifndef MODLAB_REPORT_JSON_H
#define MODLAB_REPORT_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/*
 * Like json_string(), but invalid UTF-8 becomes U+FFFD, and a NULL @text gives JSON's null.
 * To use the result in json_pack(), give it the format "o".
 */
json_t *json_text(const char *text);

/* Returns an array with json_text() of each string. @strings ends with NULL, or is NULL. */
json_t *json_texts(const char *const *strings);

/* Prints @value indented, in ASCII and with a final newline, and then releases @value. */
void json_print(FILE *stream, json_t *value);

#endif
