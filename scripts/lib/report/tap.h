/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses TAP, the Test Anything Protocol. The lines of a subtest are either indented, as in the
 * kernel's KTAP, or start with "# ", as in the output of run_kselftest.sh.
 */
#ifndef MODLAB_REPORT_TAP_H
#define MODLAB_REPORT_TAP_H

#include "scripts/lib/report/results.h"

/* After "# ", these mark a line of a case's kernel log, a line of its output, and its time. */
#define TAP_LOG_PREFIX "kernel: "
#define TAP_OUTPUT_PREFIX "| "
#define TAP_TIME_PREFIX "ms: "

/* The name of a test program loses this suffix when it becomes part of a case's name. */
#define TAP_PROGRAM_SUFFIX "_test"

struct tap_test {
	unsigned long number;
	struct case_result *result; /* includes the comment lines before the result line */
	struct tap_block *children; /* its subtests, or NULL */
};

/* The tests at one level of nesting. A plan is a line such as "1..3", which announces 3 tests. */
struct tap_block {
	long planned; /* the sum of its plans; negative if there was none */
	GPtrArray *tests; /* of struct tap_test */
	bool misnumbered; /* a test number is repeated, or is higher than its plan allows */
	char *bailed_out; /* the text after "Bail out!", or NULL */
	struct tap_block *unfinished; /* subtests whose parent has no result line, or NULL */
};

/* Never fails. It ignores lines that it does not understand, and a last line without a newline. */
struct tap_block *tap_parse(const char *text, size_t size);
void tap_block_free(struct tap_block *block);

typedef struct tap_block tap_block;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tap_block, tap_block_free)

/*
 * Moves each test that has no subtests to @results, under its full name. A test with subtests is
 * added, as a failed case, only if it failed although no subtest did, or if the block of its
 * subtests is faulty: it does not match its plan, is misnumbered, or was cut short.
 */
void tap_flatten(struct tap_block *block, struct results *results);

#endif
