/* SPDX-License-Identifier: GPL-2.0 */
/* The supervisor is the main loop of a test program: it runs and judges each case. See case.h. */
#ifndef MODLAB_SELFTESTS_SUPERVISOR_H
#define MODLAB_SELFTESTS_SUPERVISOR_H

#include "selftests/lib/needs.h"

/* All processes of a case share this record, so that a failure in a child process is not lost. */
struct case_tally {
	unsigned int checks;
	unsigned int failures;
	bool returned; /* the case's body ran to its end */
	bool broken; /* the case called case_broken() */
	char reason[256]; /* why the case was skipped or is broken */
};

extern struct case_tally *case_tally;

enum harness_end {
	HARNESS_PASSED,
	HARNESS_FAILED,
	HARNESS_SKIPPED,
};

/* The kselftest harness has only static functions, so case.h hands the supervisor a callback. */
struct harness {
	unsigned int test_count;
	enum harness_end (*run)(const char *name);
};

/* Runs the cases named in @argv, or all cases, and prints TAP. Returns the exit status. */
int supervise(int argc, char **argv, const struct harness *harness);

/* A case's own processes call these: once before its body, and once for each check. */
void case_begin(void);
void case_count_check(bool failed);

#endif
