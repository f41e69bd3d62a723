// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/json.h"

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string_nocheck(valid) : json_null();
}

json_t *json_texts(const char *const *strings)
{
	json_t *array = json_array();

	for (; strings && *strings; strings++)
		json_array_append_new(array, json_text(*strings));
	return array;
}

void json_print(FILE *stream, json_t *value)
{
	/* Only ASCII is printed, because a terminal would obey the C1 control characters. */
	json_dumpf(value, stream,
		   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
	fputc('\n', stream);
	json_decref(value);
}
