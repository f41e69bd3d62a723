/* SPDX-License-Identifier: GPL-2.0 */
/* Expanding one use of a macro with a kernel's own headers, compiler and flags. */
#ifndef MODLAB_EXPAND_EXPAND_H
#define MODLAB_EXPAND_EXPAND_H

#include <jansson.h>

#include "scripts/tools/expand/flags.h"

/*
 * @what is a macro's name, a use such as "module_param(n, int, 0444)", or FILE.c:LINE. @forms has
 * the bit "1 << form" set for each wanted enum build_form. The result is JSON, because it is cached
 * in that format. Documentation/course.md lists its fields.
 */
[[nodiscard]] json_t *expand_macro(const struct kernel *kernel, const char *what,
				   unsigned int forms, GError **error);

/* Whether the compiler accepted any form. @results is the "forms" array of expand_macro(). */
bool expand_any_form_compiles(const json_t *results);

#endif
