/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses and compares modalias strings. A device has a modalias, such as "virtio:d00000004v...". A
 * module has aliases, which are modalias strings with wildcards, here called patterns.
 */
#ifndef MODLAB_AUTOLOAD_MODALIAS_H
#define MODLAB_AUTOLOAD_MODALIAS_H

#include <string.h>

#include "scripts/lib/base/error.h"

/* This character replaces a digit that is not known, such as one that lsusb does not show. */
#define MODALIAS_UNKNOWN "?"

/* One field of a bus's modalias. @offset is valid only if @width or @is_string is set. */
struct field_format {
	const char *key; /* the letters before the value, such as "sv"; "" if the field is a name */
	const char *label;
	unsigned int offset; /* where the value is in an entry of the bus's device table */
	unsigned int width; /* the size in bytes if the entry holds the value as a number */
	bool is_string; /* the entry holds the value as a string */
};

struct modalias;

struct bus_format {
	const char *name;
	void (*split)(struct modalias *modalias, const char *text);
	const struct field_format *fields; /* ends with an empty row */
	const char *form; /* a numeric modalias with "?" for each digit; NULL on other buses */
	bool has_layout; /* the offsets in @fields are valid */
};

struct modalias_field {
	char *key;
	char *value;
	const struct field_format *format; /* NULL for a key that is not known */
};

struct modalias {
	char *bus; /* "" if there is no colon */
	const struct bus_format *format;
	GArray *fields; /* of struct modalias_field */
};

/* Splits a modalias or a pattern into fields. It accepts any text. */
struct modalias *autoload_modalias_parse(const char *text);
void autoload_modalias_free(struct modalias *modalias);

typedef struct modalias parsed_modalias;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_modalias, autoload_modalias_free)

static inline const struct modalias_field *modalias_field(const struct modalias *modalias, guint i)
{
	return &g_array_index(modalias->fields, struct modalias_field, i);
}

/* Returns whether this field of a pattern matches any value. */
static inline bool modalias_is_any(const struct modalias_field *field)
{
	return !field->value[strspn(field->value, "*")];
}

static inline bool modalias_is_unknown(const struct modalias_field *field)
{
	return strpbrk(field->value, MODALIAS_UNKNOWN);
}

const char *autoload_modalias_label(const struct modalias_field *field);

/* Removes the vendor prefix from a name: "acme,flash" becomes "flash". */
const char *autoload_modalias_bare_name(const char *name);

/* Matches as kmod does: with shell wildcards, and with "-" equal to "_". */
bool autoload_modalias_matches(const char *pattern, const char *text);

/* Returns whether @text equals @form, where each "?" in @form matches a hexadecimal digit. */
bool autoload_modalias_has_form(const char *text, const char *form);

/* Returns a numeric modalias with "?" for the last fields, if @text lacks them; else NULL. */
char *autoload_modalias_complete(const char *text);

/* Describes how much a pattern differs from a device's modalias. */
struct modalias_gap {
	bool same_bus;
	bool same_name; /* both contain the same name, if vendor prefixes are ignored */

	/* The remaining members are set only if the bus is the same. */
	unsigned int agreeing; /* how many fields match, not counting those that are only "*" */
	unsigned int differing; /* how many fields do not match */
	size_t distance; /* the edit distance of the fields that do not match */
	const struct modalias_field *has; /* the device's first differing field, or NULL */
	const struct modalias_field *wants; /* the same field in the pattern */
};

struct modalias_gap autoload_modalias_compare(const struct modalias *device,
					      const struct modalias *pattern);

/* A comparison for sorting. The result is negative if @a is closer to a match than @b. */
int autoload_modalias_gap_order(const struct modalias_gap *a, const struct modalias_gap *b);

#endif
