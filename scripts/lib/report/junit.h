/* SPDX-License-Identifier: GPL-2.0 */
/* JUnit XML, as CI systems read it. */
#ifndef MODLAB_REPORT_JUNIT_H
#define MODLAB_REPORT_JUNIT_H

#include <glib.h>
#include <stdio.h>

enum junit_result {
	JUNIT_PASSED,
	JUNIT_FAILED,
	JUNIT_ERROR,
	JUNIT_SKIPPED,
};

/* Text may be anyone's. All but the first two may be NULL. */
struct junit_case {
	const char *suite;
	const char *name;
	enum junit_result result;
	const char *type; /* the kind of failure or error */
	const char *message; /* one line */
	const char *details;
	const char *output;
	double seconds;
};

/* Prints a whole document. Neighbours with the same suite form one. */
void junit_print(FILE *stream, const char *title, const struct junit_case *cases, size_t count);

#endif
