/* SPDX-License-Identifier: GPL-2.0 */
/* Helps the host to interpret a case's needs. */
#ifndef MODLAB_SUITE_SETS_H
#define MODLAB_SUITE_SETS_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/needs.h"

/* In a case's .sets, this word means the fixtures. Any other word names a folder in modules/. */
#define SET_OF_FIXTURES "fixtures"

/* Splits a need's @list, which may be NULL, into words. */
char **suite_need_words(const char *list);

/* Describes @kernel in @facts. Returns the text of its config, which @facts points into. */
[[nodiscard]] char *suite_kernel_facts(const struct kernel *kernel, struct needs_kernel *facts,
				       GError **error);

#endif
