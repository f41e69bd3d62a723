/* SPDX-License-Identifier: GPL-2.0 */
/* A device as QEMU's -device takes it: TYPE,KEY=VALUE,... */
#ifndef MODLAB_LAB_DEVICE_SPEC_H
#define MODLAB_LAB_DEVICE_SPEC_H

#include "scripts/lib/base/error.h"

struct device_spec {
	char *type;
	GPtrArray *keys;
	GPtrArray *values;
};

/* A comma in a value may be doubled, as QEMU has it, or left single if no "=" follows. */
[[nodiscard]] struct device_spec *lab_device_spec_parse(const char *text, GError **error);
void lab_device_spec_free(struct device_spec *spec);

typedef struct device_spec device_spec;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(device_spec, lab_device_spec_free)

/* The last value given for @key, or NULL. */
const char *lab_device_spec_get(const struct device_spec *spec, const char *key);

/* @text as a value in one of QEMU's options: with its commas doubled. */
char *lab_device_spec_quote(const char *text);

/* As an argument of -device. */
char *lab_device_spec_format(const struct device_spec *spec);

#endif
