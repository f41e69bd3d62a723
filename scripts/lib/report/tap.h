/* SPDX-License-Identifier: GPL-2.0 */
/* Reading TAP, nested either by indentation (KTAP) or behind "# " (run_kselftest.sh). */
#ifndef MODLAB_REPORT_TAP_H
#define MODLAB_REPORT_TAP_H

#include "scripts/lib/report/results.h"

/* What is nested deeper counts as a diagnostic. */
#define TAP_DEPTH_LIMIT 8

struct tap_test {
	unsigned long number;
	struct case_result *result; /* with the diagnostics that came before it */
	struct tap_block *children; /* or NULL */
};

struct tap_block {
	long planned; /* the sum of its plans; negative if there was none */
	GPtrArray *tests; /* of struct tap_test */
	bool misnumbered; /* under some plan, a number comes twice or lies past the end */
	char *bailed_out; /* the reason, or NULL */
	struct tap_block *unfinished; /* children that no result line followed, or NULL */
};

/* Never fails: a line that means nothing changes nothing, and nor does an unterminated last one. */
struct tap_block *tap_parse(const char *text, size_t size);
void tap_block_free(struct tap_block *block);

typedef struct tap_block tap_block;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tap_block, tap_block_free)

/*
 * Moves the innermost results to @results, under their full names. A block that was cut short, or
 * whose parent failed though its tests did not, adds a failing case named after that parent.
 */
void tap_flatten(struct tap_block *block, struct results *results);

#endif
