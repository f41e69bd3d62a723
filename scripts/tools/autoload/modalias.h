/* SPDX-License-Identifier: GPL-2.0 */
/* What a device announces and what a module asks for: modalias strings and their patterns. */
#ifndef MODLAB_AUTOLOAD_MODALIAS_H
#define MODLAB_AUTOLOAD_MODALIAS_H

#include <string.h>

#include "scripts/lib/base/error.h"

/* It stands for a digit that is not known, as when lsusb does not show it. */
#define MODALIAS_UNKNOWN "?"

struct field_format {
	const char *key; /* the letters before its value; "" for a name */
	const char *label;
	unsigned int offset; /* in an entry of the bus's device table */
	unsigned int width; /* of a number there, in bytes */
	bool is_string; /* there; a field that is neither has no place in an entry */
};

struct modalias;

struct bus_format {
	const char *name;
	void (*split)(struct modalias *modalias, const char *text);
	const struct field_format *fields; /* ends with an empty row */
	const char *form; /* of a modalias of numbers, with every digit unknown; else NULL */
	bool has_layout; /* the fields tell where their values are in a device table */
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

/* Takes any text apart, a pattern too. */
struct modalias *autoload_modalias_parse(const char *text);
void autoload_modalias_free(struct modalias *modalias);

typedef struct modalias parsed_modalias;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_modalias, autoload_modalias_free)

static inline const struct modalias_field *modalias_field(const struct modalias *modalias, guint i)
{
	return &g_array_index(modalias->fields, struct modalias_field, i);
}

/* Whether a pattern leaves this field open. */
static inline bool modalias_is_any(const struct modalias_field *field)
{
	return !field->value[strspn(field->value, "*")];
}

static inline bool modalias_is_unknown(const struct modalias_field *field)
{
	return strpbrk(field->value, MODALIAS_UNKNOWN);
}

const char *autoload_modalias_label(const struct modalias_field *field);

/* "flash" for "acme,flash". */
const char *autoload_modalias_bare_name(const char *name);

/* As kmod compares them. */
bool autoload_modalias_matches(const char *pattern, const char *text);

bool autoload_modalias_has_form(const char *text, const char *form);

/* Adds the last fields, as unknown, to a modalias of numbers that lacks them. Else NULL. */
char *autoload_modalias_complete(const char *text);

/* How far a pattern is from matching a device. */
struct modalias_gap {
	bool same_bus;
	bool same_name; /* a name of each is the same, vendor prefixes aside */

	/* On the same bus: */
	unsigned int agreeing; /* fields that the pattern sets and the device has */
	unsigned int differing;
	size_t distance; /* characters to change */
	const struct modalias_field *has; /* the first that differs, in the device; or NULL */
	const struct modalias_field *wants; /* and in the pattern */
};

struct modalias_gap autoload_modalias_compare(const struct modalias *device,
					      const struct modalias *pattern);

/* Negative if @a is the nearer miss. */
int autoload_modalias_gap_order(const struct modalias_gap *a, const struct modalias_gap *b);

#endif
