/* SPDX-License-Identifier: GPL-2.0 */
/* The C file in which a macro is unfolded: the user's, or a small one made for the purpose. */
#ifndef MODLAB_EXPAND_SUBJECT_H
#define MODLAB_EXPAND_SUBJECT_H

#include "scripts/lib/base/error.h"

/* Two macros that are defined just before and just after the use, to find it in the output. */
#define SUBJECT_BEGIN "__modlab_begin"
#define SUBJECT_END "__modlab_end"

struct subject {
	char *path; /* of the user's file, or NULL */
	char *stem; /* the file's name without ".c" */
	char *use; /* the lines that are unfolded */
	char *text; /* all of the file, with the two marks */
	char *macro; /* the name that a sample is for; NULL for the user's file */
	bool guessed; /* there is a second way to try that macro */
};

/*
 * @what is as for expand_unfold(). @second_try is for a guess that did not compile: a known macro then gets
 * the arguments that other kernels want, and an unknown one is used inside a function.
 */
[[nodiscard]] struct subject *expand_subject_new(const char *what, bool second_try, GError **error);
void expand_subject_free(struct subject *subject);

typedef struct subject expand_subject;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(expand_subject, expand_subject_free)

#endif
