/* SPDX-License-Identifier: GPL-2.0 */
/* What the words of a need stand for on the host. */
#ifndef MODLAB_SUITE_SETS_H
#define MODLAB_SUITE_SETS_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/needs.h"

/* A set that the host makes, as a flat folder. Any other set is a folder of modules/. */
struct derived_set {
	const char *name;
	struct cache_entry *(*build)(const struct kernel *kernel, GError **error);
};

/* NULL if @name is not one. */
const struct derived_set *suite_derived_set_find(const char *name);

/* The words of a need's list, which may be NULL. */
char **suite_need_words(const char *list);

/* Returns the text of the kernel's config, into which @facts points. */
[[nodiscard]] char *suite_kernel_facts(const struct kernel *kernel, struct needs_kernel *facts,
				       GError **error);

#endif
