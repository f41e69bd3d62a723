// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/listing.h"

static json_t *need_value(const struct needs *needs, const struct need_field *field)
{
	const bool *flag = need_member(needs, field);
	const unsigned int *number = need_member(needs, field);
	const char **text = need_member(needs, field);

	if (field->type == NEED_FLAG)
		return *flag ? json_true() : NULL;
	if (field->type == NEED_NUMBER)
		return *number ? json_integer(*number) : NULL;
	return *text ? json_text(*text) : NULL;
}

json_t *suite_listing_json(const struct catalog *catalog)
{
	json_t *cases = json_array();

	for (guint i = 0; i < catalog->cases->len; i++) {
		const struct test_case *test = catalog->cases->pdata[i];
		json_t *needs = json_object();

		for (const struct need_field *field = need_fields; field->name; field++) {
			json_t *value = need_value(&test->needs, field);

			if (value)
				json_object_set_new(needs, field->name, value);
		}
		json_array_append_new(cases, json_pack("{s:o, s:o}", "name", json_text(test->name),
						       "needs", needs));
	}
	return json_pack("{s:o}", "cases", cases);
}

char *suite_listing_needs_text(json_t *needs)
{
	GString *text = g_string_new(NULL);
	const char *name;
	json_t *value;

	json_object_foreach(needs, name, value) {
		g_autofree char *dumped = json_dumps(value, JSON_ENCODE_ANY);

		g_string_append_printf(text, "%s%s", text->len ? " " : "", name);
		if (!json_is_true(value))
			g_string_append_printf(text, "=%s", dumped);
	}
	return g_string_free(text, FALSE);
}
