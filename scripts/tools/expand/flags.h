/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the command with which Kbuild compiles a file, by reading it from a real build. */
#ifndef MODLAB_EXPAND_FLAGS_H
#define MODLAB_EXPAND_FLAGS_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/tools/expand/subject.h"

enum build_form {
	FORM_MODULE, /* obj-m */
	FORM_BUILTIN, /* obj-y */
	FORM_COUNT,
};

extern const char *const expand_form_names[FORM_COUNT];

struct compiler_flags {
	struct args forms[FORM_COUNT]; /* the compiler and its options, without input or output */
	char *dir; /* the folder to run the compiler in, because paths might be relative */
};

/* Fills in @flags, which must be zeroed, for the file in which @subject is compiled. */
[[nodiscard]] bool expand_flags_find(const struct kernel *kernel, const struct macro_use *subject,
				     struct compiler_flags *flags, GError **error);
void expand_flags_clear(struct compiler_flags *flags);

typedef struct compiler_flags compiler_flags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(compiler_flags, expand_flags_clear)

#endif
