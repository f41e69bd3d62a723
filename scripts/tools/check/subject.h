/* SPDX-License-Identifier: GPL-2.0 */
/* The module under test, and the way from its addresses back to its source. */
#ifndef MODLAB_CHECK_SUBJECT_H
#define MODLAB_CHECK_SUBJECT_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/tools/check/finding.h"

struct subject {
	const struct kernel *kernel;
	const struct ko *ko;
	const GPtrArray *siblings; /* of struct ko: the other modules of its folder */
	const char *source_dir; /* as the user would write it; NULL for a prebuilt module */
	const char *params;
	struct checked *result;
	bool is_trial; /* the findings will only be counted, so they need no locations */
};

/* Whether @text holds a place in the module, as the kernel prints one: "name+0x1/0x2 [module]". */
bool check_subject_has_place(const struct subject *subject, const char *text);

/*
 * FILE:LINE for the place in @text, or NULL. If @is_return, it is a return address, and the line
 * of the call is wanted.
 */
char *check_subject_locate(const struct subject *subject, const char *text, bool is_return);

/* "name() at FILE:LINE" for a @place, or as much of that as is known. */
char *check_subject_describe(const struct subject *subject, const char *place);

/* Gives @finding the location of @place, unless it has one. */
void check_subject_blame(const struct subject *subject, struct finding *finding, const char *place);

/* Adds a line of a backtrace to the evidence, and blames it, if it is the module's. */
void check_subject_add_frame(const struct subject *subject, struct finding *finding,
			     const char *line);

/* "name" for "name.part.0+0x1/0x2 [module]". */
char *check_place_symbol(const char *place);

#endif
