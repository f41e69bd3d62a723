/* SPDX-License-Identifier: GPL-2.0 */
/* Parses and formats a device in the syntax of QEMU's -device option: TYPE,KEY=VALUE,... */
#ifndef MODLAB_LAB_DEVICE_SPEC_H
#define MODLAB_LAB_DEVICE_SPEC_H

#include "scripts/lib/base/error.h"

struct device_spec {
	char *type;
	GPtrArray *keys;
	GPtrArray *values; /* values[i] belongs to keys[i] */
};

/*
 * As in QEMU, ",," stands for a comma inside a value. A single comma also continues the value if
 * the next piece has no "=", so "compatible=acme,flash" is one property.
 */
[[nodiscard]] struct device_spec *lab_device_spec_parse(const char *text, GError **error);
void lab_device_spec_free(struct device_spec *spec);

typedef struct device_spec device_spec;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(device_spec, lab_device_spec_free)

/* Returns the last value that was given for @key, or NULL. */
const char *lab_device_spec_get(const struct device_spec *spec, const char *key);

/* Doubles each comma, so that @text can be a value in an option of QEMU. */
char *lab_device_spec_quote(const char *text);

/* Returns @spec as an argument for -device. */
char *lab_device_spec_format(const struct device_spec *spec);

#endif
