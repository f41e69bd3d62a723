// SPDX-License-Identifier: GPL-2.0
/* The formats are those of the kernel's scripts/mod/file2alias.c and its ID structs. */
#include "scripts/tools/autoload/modalias.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/lab/modprobe_conf.h"

static const struct field_format pci_fields[] = {
	{ .key = "v", .label = "vendor", .offset = 0, .width = 4 },
	{ .key = "d", .label = "device", .offset = 4, .width = 4 },
	{ .key = "sv", .label = "subsystem vendor", .offset = 8, .width = 4 },
	{ .key = "sd", .label = "subsystem device", .offset = 12, .width = 4 },
	{ .key = "bc", .label = "base class", .offset = 18, .width = 1 },
	{ .key = "sc", .label = "subclass", .offset = 17, .width = 1 },
	{ .key = "i", .label = "programming interface", .offset = 16, .width = 1 },
	{},
};

/* modpost turns a range of releases into several patterns, so "d" has no offset. */
static const struct field_format usb_fields[] = {
	{ .key = "v", .label = "vendor", .offset = 2, .width = 2 },
	{ .key = "p", .label = "product", .offset = 4, .width = 2 },
	{ .key = "d", .label = "device release" },
	{ .key = "dc", .label = "device class", .offset = 10, .width = 1 },
	{ .key = "dsc", .label = "device subclass", .offset = 11, .width = 1 },
	{ .key = "dp", .label = "device protocol", .offset = 12, .width = 1 },
	{ .key = "ic", .label = "interface class", .offset = 13, .width = 1 },
	{ .key = "isc", .label = "interface subclass", .offset = 14, .width = 1 },
	{ .key = "ip", .label = "interface protocol", .offset = 15, .width = 1 },
	{ .key = "in", .label = "interface number", .offset = 16, .width = 1 },
	{},
};

static const struct field_format virtio_fields[] = {
	{ .key = "d", .label = "device type", .offset = 0, .width = 4 },
	{ .key = "v", .label = "vendor", .offset = 4, .width = 4 },
	{},
};

static const struct field_format hid_fields[] = {
	{ .key = "b", .label = "transport bus", .offset = 0, .width = 2 },
	{ .key = "g", .label = "group", .offset = 2, .width = 2 },
	{ .key = "v", .label = "vendor", .offset = 4, .width = 4 },
	{ .key = "p", .label = "product", .offset = 8, .width = 4 },
	{},
};

static const struct field_format sdio_fields[] = {
	{ .key = "c", .label = "class", .offset = 0, .width = 1 },
	{ .key = "v", .label = "vendor", .offset = 2, .width = 2 },
	{ .key = "d", .label = "device", .offset = 4, .width = 2 },
	{},
};

static const struct field_format dmi_fields[] = {
	{ .key = "bvn", .label = "BIOS vendor" },
	{ .key = "bvr", .label = "BIOS version" },
	{ .key = "bd", .label = "BIOS date" },
	{ .key = "br", .label = "BIOS release" },
	{ .key = "efr", .label = "controller firmware release" },
	{ .key = "svn", .label = "system vendor" },
	{ .key = "pn", .label = "product name" },
	{ .key = "pvr", .label = "product version" },
	{ .key = "pfa", .label = "product family" },
	{ .key = "sku", .label = "product SKU" },
	{ .key = "rvn", .label = "board vendor" },
	{ .key = "rn", .label = "board name" },
	{ .key = "rvr", .label = "board version" },
	{ .key = "cvn", .label = "chassis vendor" },
	{ .key = "ct", .label = "chassis type" },
	{ .key = "cvr", .label = "chassis version" },
	{},
};

static const struct field_format of_fields[] = {
	{ .key = "N", .label = "node name", .offset = 0, .is_string = true },
	{ .key = "T", .label = "device type", .offset = 32, .is_string = true },
	{ .key = "", .label = "compatible", .offset = 64, .is_string = true },
	{},
};

static const struct field_format acpi_fields[] = {
	{ .key = "", .label = "ID", .is_string = true },
	{},
};

static const struct field_format name_fields[] = {
	{ .key = "", .label = "name", .is_string = true },
	{},
};

static void add_field(struct modalias *modalias, const char *key, size_t key_length,
		      const char *value, size_t length)
{
	struct modalias_field field = {
		.key = g_strndup(key, key_length),
		.value = g_strndup(value, length),
	};

	for (const struct field_format *row = modalias->format->fields; row->key; row++)
		if (g_str_equal(row->key, field.key))
			field.format = row;
	g_array_append_val(modalias->fields, field);
}

static void split_name(struct modalias *modalias, const char *text)
{
	add_field(modalias, "", 0, text, strlen(text));
}

/* Keys are in lower case, and numbers in upper-case hexadecimal. */
static void split_numbers(struct modalias *modalias, const char *text)
{
	while (*text) {
		size_t key_length = strspn(text, G_CSET_a_2_z);
		size_t length = strcspn(text + key_length, G_CSET_a_2_z);

		add_field(modalias, text, key_length, text + key_length, length);
		text += key_length + length;
	}
}

static void split_acpi(struct modalias *modalias, const char *text)
{
	g_auto(GStrv) ids = g_strsplit(text, ":", -1);

	for (char **id = ids; *id; id++)
		if (**id && !g_str_equal(*id, "*"))
			split_name(modalias, *id);
}

static void split_dmi(struct modalias *modalias, const char *text)
{
	g_auto(GStrv) pieces = g_strsplit(text, ":", -1);

	for (char **piece = pieces; *piece; piece++) {
		for (const struct field_format *row = dmi_fields; row->key; row++) {
			size_t length = strlen(row->key);

			if (g_str_has_prefix(*piece, row->key))
				add_field(modalias, *piece, length, *piece + length,
					  strlen(*piece + length));
		}
	}
}

/* The form is NnameTtypeCfirstCsecond. It has no escapes, but compatible strings are lower case. */
static void split_of(struct modalias *modalias, const char *text)
{
	const char *type = strchr(text, 'T');
	g_auto(GStrv) pieces = NULL;

	if (*text != 'N' || !type || !type[1]) {
		split_name(modalias, text);
		return;
	}
	pieces = g_strsplit(type + 1, "C", -1);
	add_field(modalias, "N", 1, text + 1, type - text - 1);
	add_field(modalias, "T", 1, pieces[0], strlen(pieces[0]));
	for (char **compatible = pieces + 1; *compatible; compatible++)
		if (!g_str_equal(*compatible, "*"))
			split_name(modalias, *compatible);
}

static const struct bus_format buses[] = {
	{ .name = "pci",
	  .split = split_numbers,
	  .fields = pci_fields,
	  .has_layout = true,
	  .form = "pci:v????????d????????sv????????sd????????bc??sc??i??" },
	{ .name = "usb",
	  .split = split_numbers,
	  .fields = usb_fields,
	  .has_layout = true,
	  .form = "usb:v????p????d????dc??dsc??dp??ic??isc??ip??in??" },
	{ .name = "virtio",
	  .split = split_numbers,
	  .fields = virtio_fields,
	  .has_layout = true,
	  .form = "virtio:d????????v????????" },
	{ .name = "hid",
	  .split = split_numbers,
	  .fields = hid_fields,
	  .has_layout = true,
	  .form = "hid:b????g????v????????p????????" },
	{ .name = "sdio",
	  .split = split_numbers,
	  .fields = sdio_fields,
	  .has_layout = true,
	  .form = "sdio:c??v????d????" },
	{ .name = "acpi", .split = split_acpi, .fields = acpi_fields, .has_layout = true },
	{ .name = "dmi", .split = split_dmi, .fields = dmi_fields },
	{ .name = "of", .split = split_of, .fields = of_fields, .has_layout = true },
	{ .name = "platform", .split = split_name, .fields = name_fields, .has_layout = true },
	{ .name = "i2c", .split = split_name, .fields = name_fields, .has_layout = true },
	{ .name = "spi", .split = split_name, .fields = name_fields, .has_layout = true },
	{ .name = "auxiliary", .split = split_name, .fields = name_fields, .has_layout = true },
};

static const struct bus_format other_bus = { .split = split_name, .fields = name_fields };

static void clear_field(void *data)
{
	struct modalias_field *field = data;

	g_free(field->key);
	g_free(field->value);
}

struct modalias *autoload_modalias_parse(const char *text)
{
	struct modalias *modalias = g_new(struct modalias, 1);
	const char *colon = strchr(text, ':');

	modalias->bus = g_strndup(text, colon ? strcspn(text, "*:") : 0);
	modalias->format = &other_bus;
	modalias->fields = g_array_new(FALSE, FALSE, sizeof(struct modalias_field));
	g_array_set_clear_func(modalias->fields, clear_field);
	for (size_t i = 0; i < G_N_ELEMENTS(buses); i++)
		if (g_str_equal(modalias->bus, buses[i].name))
			modalias->format = &buses[i];
	modalias->format->split(modalias, colon ? colon + 1 : text);
	return modalias;
}

void autoload_modalias_free(struct modalias *modalias)
{
	if (!modalias)
		return;
	g_free(modalias->bus);
	g_array_unref(modalias->fields);
	g_free(modalias);
}

const char *autoload_modalias_label(const struct modalias_field *field)
{
	return field->format ? field->format->label : field->key;
}

bool autoload_modalias_matches(const char *pattern, const char *text)
{
	g_autofree char *normal_pattern = g_strdup(pattern);
	g_autofree char *normal_text = g_strdup(text);
	bool pattern_is_valid = lab_modprobe_normalize(normal_pattern);
	bool text_is_valid = lab_modprobe_normalize(normal_text);

	return pattern_is_valid && text_is_valid && !fnmatch(normal_pattern, normal_text, 0);
}

/* Returns how many characters at the start of @text agree with @form. */
static size_t length_in_form(const char *text, const char *form)
{
	size_t i = 0;

	while (form[i] && text[i] &&
	       (text[i] == form[i] || (form[i] == '?' && strchr(G_CSET_DIGITS "ABCDEF", text[i]))))
		i++;
	return i;
}

bool autoload_modalias_has_form(const char *text, const char *form)
{
	return strlen(text) == strlen(form) && length_in_form(text, form) == strlen(form);
}

char *autoload_modalias_complete(const char *text)
{
	size_t length = strlen(text);

	for (size_t i = 0; i < G_N_ELEMENTS(buses); i++) {
		const char *form = buses[i].form;

		if (form && length && length_in_form(text, form) == length &&
		    form[length - 1] == '?' && g_ascii_islower(form[length]))
			return g_strconcat(text, form + length, NULL);
	}
	return NULL;
}

const char *autoload_modalias_bare_name(const char *name)
{
	const char *comma = strchr(name, ',');

	return comma ? comma + 1 : name;
}

static bool share_a_name(const struct modalias *device, const struct modalias *pattern)
{
	for (guint i = 0; i < device->fields->len; i++) {
		for (guint j = 0; j < pattern->fields->len; j++) {
			const struct modalias_field *has = modalias_field(device, i);
			const struct modalias_field *wants = modalias_field(pattern, j);

			if (!*has->key && !*wants->key && *has->value &&
			    g_str_equal(autoload_modalias_bare_name(has->value),
					autoload_modalias_bare_name(wants->value)))
				return true;
		}
	}
	return false;
}

/* A device may have several names. It is enough that one of them matches. */
static void compare_field(const struct modalias *device, const struct modalias_field *wants,
			  struct modalias_gap *gap)
{
	g_autofree char *wanted = g_strndup(wants->value, strcspn(wants->value + 1, "*") + 1);
	const struct modalias_field *nearest = NULL;
	size_t least = strlen(wanted);

	for (guint i = 0; i < device->fields->len; i++) {
		const struct modalias_field *has = modalias_field(device, i);
		size_t distance;

		if (!g_str_equal(has->key, wants->key))
			continue;
		if (device->format->form && modalias_is_unknown(has))
			return;
		if (autoload_modalias_matches(wants->value, has->value)) {
			gap->agreeing++;
			return;
		}
		distance = text_distance(has->value, wanted);
		if (!nearest || distance < least) {
			nearest = has;
			least = distance;
		}
	}
	if (!gap->differing++) {
		gap->has = nearest;
		gap->wants = wants;
	}
	gap->distance += least;
}

struct modalias_gap autoload_modalias_compare(const struct modalias *device,
					      const struct modalias *pattern)
{
	struct modalias_gap gap = {
		.same_bus = g_str_equal(device->bus, pattern->bus),
		.same_name = share_a_name(device, pattern),
	};

	for (guint i = 0; gap.same_bus && i < pattern->fields->len; i++) {
		const struct modalias_field *wants = modalias_field(pattern, i);

		if (!modalias_is_any(wants))
			compare_field(device, wants, &gap);
	}
	return gap;
}

static int order(size_t a, size_t b)
{
	return (a > b) - (a < b);
}

/* The same name on another bus is rarely a coincidence, so it counts as closer than any wrong ID. */
int autoload_modalias_gap_order(const struct modalias_gap *a, const struct modalias_gap *b)
{
	const int tests[] = {
		order(b->same_name && !b->same_bus, a->same_name && !a->same_bus),
		order(b->same_name, a->same_name),
		order(b->same_bus, a->same_bus),
		order(a->differing, b->differing),
		order(b->agreeing, a->agreeing),
		order(a->distance, b->distance),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
		if (tests[i])
			return tests[i];
	return 0;
}
