/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JUnit XML, the format in which CI systems read test results. */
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

/* The strings are escaped when they are printed. Only @suite and @name must not be NULL. */
struct junit_case {
	const char *suite;
	const char *name;
	enum junit_result result;
	const char *type; /* the kind of failure or error */
	const char *message; /* one line */
	const char *details; /* further lines about the failure or error */
	const char *output; /* becomes the <system-out> element */
	double seconds;
};

/* Prints a whole document. Consecutive cases with the same @suite form one <testsuite>. */
void junit_print(FILE *stream, const char *title, const struct junit_case *cases, size_t count);

#endif
