/* SPDX-License-Identifier: GPL-2.0 */
/* Unfolding one use of a macro with a kernel's own headers, compiler and flags. */
#ifndef MODLAB_EXPAND_EXPAND_H
#define MODLAB_EXPAND_EXPAND_H

#include <jansson.h>

#include "scripts/lib/kernel/kernel.h"

enum form {
	FORM_MODULE, /* obj-m */
	FORM_BUILTIN, /* obj-y */
	FORM_COUNT,
};

/* "obj-m" and "obj-y", then NULL. */
extern const char *const expand_form_names[];

/*
 * @what is a macro's name, a use of one such as "module_param(n, int, 0444)", or FILE.c:LINE.
 * @forms has a bit for each enum form that is wanted. Documentation/course.md lists the fields of
 * the result, which is JSON because it is cached as that.
 */
[[nodiscard]] json_t *expand_unfold(const struct kernel *kernel, const char *what,
				    unsigned int forms, GError **error);

/* Whether the compiler accepted any of an expansion's "forms". */
bool expand_expansion_compiles(const json_t *unfoldings);

#endif
