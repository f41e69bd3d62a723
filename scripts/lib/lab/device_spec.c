// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/lab/device_spec.h"

#include <string.h>

void lab_device_spec_free(struct device_spec *spec)
{
	if (!spec)
		return;
	g_free(spec->type);
	g_ptr_array_unref(spec->keys);
	g_ptr_array_unref(spec->values);
	g_free(spec);
}

static void add_piece(struct device_spec *spec, const char *piece, bool after_double_comma)
{
	const char *equals = strchr(piece, '=');
	void **last = spec->values->len ? &spec->values->pdata[spec->values->len - 1] : NULL;

	if (last && (after_double_comma || !equals)) {
		g_autofree char *start = *last;

		*last = g_strjoin(",", start, piece, NULL);
	} else {
		g_ptr_array_add(spec->keys, g_strstrip(g_strndup(piece, strcspn(piece, "="))));
		g_ptr_array_add(spec->values, g_strdup(equals ? equals + 1 : "on"));
	}
}

struct device_spec *lab_device_spec_parse(const char *text, GError **error)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(text));
	g_auto(GStrv) pieces = g_strsplit(trimmed, ",", -1);
	struct device_spec *spec;

	if (!pieces[0] || !*g_strstrip(pieces[0]) || !g_utf8_validate(text, -1, NULL)) {
		fail(error, STATUS_USAGE,
		     "'%s' is not a device\nGive a type and any properties, as in virtio-rng-pci,disable-legacy=on.",
		     text);
		return NULL;
	}
	spec = g_new(struct device_spec, 1);
	spec->type = g_strdup(pieces[0]);
	spec->keys = g_ptr_array_new_with_free_func(g_free);
	spec->values = g_ptr_array_new_with_free_func(g_free);
	for (char **piece = pieces + 1; *piece; piece++)
		if (**piece)
			add_piece(spec, *piece, !*piece[-1]);
	return spec;
}

const char *lab_device_spec_get(const struct device_spec *spec, const char *key)
{
	for (guint i = spec->keys->len; i--;)
		if (g_str_equal(spec->keys->pdata[i], key))
			return spec->values->pdata[i];
	return NULL;
}

char *lab_device_spec_quote(const char *text)
{
	GString *doubled = g_string_new(text);

	g_string_replace(doubled, ",", ",,", 0);
	return g_string_free(doubled, FALSE);
}

char *lab_device_spec_format(const struct device_spec *spec)
{
	GString *text = g_string_new(spec->type);

	for (guint i = 0; i < spec->keys->len; i++) {
		g_autofree char *value = lab_device_spec_quote(spec->values->pdata[i]);

		g_string_append_printf(text, ",%s=%s", (char *)spec->keys->pdata[i], value);
	}
	return g_string_free(text, FALSE);
}
