/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges and compares saved test runs. A shard is the part of a run that one CI job has done. In
 * every function, @runs holds pointers to struct results.
 */
#ifndef MODLAB_REPORT_COMPARE_H
#define MODLAB_REPORT_COMPARE_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/report/results.h"

/*
 * Reads @paths, and merges the shards of each kernel into one run. A missing shard is added as a
 * case with the status "error", so that a lost CI job cannot look like a pass.
 */
[[nodiscard]] GPtrArray *runs_load(const char *const *paths, GError **error);

/* How a case changed from the first run to a later one. Reports list the changes in this order. */
enum case_change {
	CHANGE_REGRESSED,
	CHANGE_STILL_FAILING,
	CHANGE_STARTED_FAILING, /* it fails now, and did not run in the first run */
	CHANGE_STOPPED, /* it no longer runs */
	CHANGE_FIXED,
	CHANGE_STARTED, /* it did not run in the first run, and does not fail now */
	CHANGE_NONE,
};

struct change_info {
	const char *key; /* its name in JSON */
	const char *title;
	enum style style;
};

extern const struct change_info change_infos[CHANGE_NONE];

/* @before or @after is NULL if that run does not have the case. */
enum case_change change_between(const struct case_result *before, const struct case_result *after);

/* Returns the names of all cases in @runs, sorted and without repeats. The runs own the names. */
GPtrArray *runs_case_names(const GPtrArray *runs);

/* Returns the cases in @names that show @change between the first run and the run at @index. */
struct args runs_changed_cases(const GPtrArray *runs, guint index, const GPtrArray *names,
			       enum case_change change);

/*
 * Returns the exit status. With several runs, the first is only the baseline: the status is
 * STATUS_FAILED if a later run has a failure or a regression.
 */
enum status runs_status(const GPtrArray *runs);

void comparison_print_text(FILE *stream, const GPtrArray *runs);
json_t *comparison_to_json(const GPtrArray *runs);

#endif
