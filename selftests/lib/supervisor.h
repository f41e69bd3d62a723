/* SPDX-License-Identifier: GPL-2.0 */
/* The main program around the cases. Only case.h uses this. */
#ifndef MODLAB_SELFTESTS_SUPERVISOR_H
#define MODLAB_SELFTESTS_SUPERVISOR_H

#include "selftests/lib/needs.h"

/* Shared by all processes of a case, so that nothing which the harness forgets is lost. */
struct case_tally {
	unsigned int checks;
	unsigned int failures;
	bool returned; /* the body ran to its end */
	bool broken;
	char reason[256]; /* of a skip or of being broken */
};

extern struct case_tally *case_tally;

enum harness_end {
	HARNESS_PASSED,
	HARNESS_FAILED,
	HARNESS_SKIPPED,
};

/* The harness is all static functions in a header, so it is reached through this. */
struct harness {
	unsigned int test_count;
	enum harness_end (*run)(const char *name);
};

int supervise(int argc, char **argv, const struct harness *harness);

/* These two are called in the case's own processes. */
void case_begin(void);
void case_count_check(bool failed);

#endif
