/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The use of a macro that is to be expanded, and the C file around it. That file is either the
 * user's file, or a small sample that modlab writes for the macro.
 */
#ifndef MODLAB_EXPAND_SUBJECT_H
#define MODLAB_EXPAND_SUBJECT_H

#include "scripts/lib/base/error.h"

/* These macros are defined just before and just after the use, to mark it in the output. */
#define SUBJECT_BEGIN "__modlab_begin"
#define SUBJECT_END "__modlab_end"

struct macro_use {
	char *path; /* the user's file; NULL for a sample */
	char *stem; /* the file's name without ".c" */
	char *use; /* the source lines to expand */
	char *text; /* the whole file, with SUBJECT_BEGIN and SUBJECT_END added */
	char *macro; /* the name of a sample's macro; NULL for the user's file */
	bool guessed; /* the sample might not compile, and @second_try gives a different one */
};

/*
 * @what is as for expand_macro(). Set @second_try if a guessed sample did not compile. A macro that
 * modlab knows then gets the arguments that it takes in other kernel versions. Any other macro is
 * then used inside a function.
 */
[[nodiscard]] struct macro_use *expand_subject_new(const char *what, bool second_try,
						   GError **error);
void expand_subject_free(struct macro_use *subject);

typedef struct macro_use expand_subject;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(expand_subject, expand_subject_free)

#endif
