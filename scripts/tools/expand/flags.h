/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler's command line, as Kbuild has recorded it in a real build. */
#ifndef MODLAB_EXPAND_FLAGS_H
#define MODLAB_EXPAND_FLAGS_H

#include "scripts/tools/expand/expand.h"
#include "scripts/tools/expand/subject.h"

/* For each form, the compiler and its options without any input or output. */
struct flags {
	GPtrArray *forms[FORM_COUNT];
	char *dir; /* where they are to be run, as the paths in them may be relative */
};

/* @flags must be zeroed. */
[[nodiscard]] bool expand_flags_find(const struct kernel *kernel, const struct subject *subject,
				     struct flags *flags, GError **error);
void expand_flags_clear(struct flags *flags);

typedef struct flags compiler_flags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(compiler_flags, expand_flags_clear)

#endif
