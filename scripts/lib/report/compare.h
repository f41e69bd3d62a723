/* SPDX-License-Identifier: GPL-2.0 */
/* Merging shards into runs, and comparing runs. Lists of runs hold struct results. */
#ifndef MODLAB_REPORT_COMPARE_H
#define MODLAB_REPORT_COMPARE_H

#include "scripts/lib/report/results.h"

/*
 * Reads @paths. Shards of one kernel become one run, in the place of the first. A shard that is
 * missing becomes a case with an error, so that a lost CI job cannot look like a pass.
 */
[[nodiscard]] GPtrArray *runs_load(const char *const *paths, GError **error);

/* From the first run to a later one, in the order in which they are listed. */
enum change {
	CHANGE_REGRESSED,
	CHANGE_STILL_FAILING,
	CHANGE_STARTED_FAILING, /* it did not run before, so nothing shows that it ever passed */
	CHANGE_STOPPED,
	CHANGE_FIXED,
	CHANGE_STARTED,
	CHANGE_NONE,
};

struct change_info {
	const char *key; /* in JSON */
	const char *title;
	enum style style;
};

extern const struct change_info change_infos[CHANGE_NONE];

/* Either may be NULL, for a case that its run does not have. */
enum change change_between(const struct case_result *before, const struct case_result *after);

/* The names of the cases of all @runs, sorted, each once. They belong to the runs. */
GPtrArray *runs_case_names(const GPtrArray *runs);

/* Of one run, its own. Of several, the worst of the later ones, where a regression fails too. */
enum status runs_status(const GPtrArray *runs);

void comparison_print_text(FILE *stream, const GPtrArray *runs);
json_t *comparison_to_json(const GPtrArray *runs);

#endif
