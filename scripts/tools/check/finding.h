/* SPDX-License-Identifier: GPL-2.0 */
/* The results of `modlab check`. A finding is a diagnostic that describes one bug in a module. */
#ifndef MODLAB_CHECK_FINDING_H
#define MODLAB_CHECK_FINDING_H

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/diagnostic.h"

enum bug {
	BUG_NONE,
#define KIND(constant, ...) constant,
#include "scripts/tools/check/bug_table.h"
#undef KIND
	BUG_COUNT,
};

struct bug_kind {
	const char *id; /* never changes, because scripts rely on it */
	const char *fix; /* the advice to give unless the check has more exact advice */
};

extern const struct bug_kind check_bug_kinds[BUG_COUNT];

/* The result of checking one module. */
struct check_result {
	char *file; /* the argument that the user gave */
	char *name; /* the module's name, or NULL if the argument did not yield a module */
	GPtrArray *findings; /* of struct diagnostic: at most one for each kind of bug */
	char *not_exercised; /* why the check could not make the module's code run, or NULL */
	struct args notes; /* each says why a part of the check was left out */
	char *build_log; /* the compiler's warnings, or NULL */
	double seconds;
};

enum check_outcome {
	CHECK_CLEAN,
	CHECK_NOT_EXERCISED,
	CHECK_HAS_FINDINGS,
};

struct check_result *check_result_new(const char *file, const char *name);
void check_result_free(struct check_result *result);

/* Removes everything that was found in guests, so that the check can start again. */
void check_result_reset(struct check_result *result);

enum check_outcome check_result_status(const struct check_result *result);
struct diagnostic *check_result_find(const struct check_result *result, enum bug bug);

/* Adds a finding. If there is already one for @bug, the message becomes evidence of that one. */
struct diagnostic *check_result_add(struct check_result *result, enum bug bug, const char *format,
				    ...) G_GNUC_PRINTF(3, 4);

/* Turns the message of a GError, such as that of a failed build, into a finding. */
void check_result_add_error(struct check_result *result, enum bug bug, const char *message);

void check_result_note(struct check_result *result, const char *note);

/* Adds lines of evidence, unless they are there already or the evidence has become too long. */
void check_finding_add_evidence(struct diagnostic *finding, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Adds the last @count lines of @log as evidence. */
#define check_finding_quote(finding, log, count) \
	check_finding_add_evidence(finding, "%s", text_last_lines(log, count))

#endif
