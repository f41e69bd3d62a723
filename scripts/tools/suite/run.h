/* SPDX-License-Identifier: GPL-2.0 */
/* Running a catalog's cases in parallel guests. */
#ifndef MODLAB_SUITE_RUN_H
#define MODLAB_SUITE_RUN_H

#include "scripts/lib/lab/options.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"
#include "scripts/tools/suite/coverage.h"

/*
 * On a kernel where every load hangs, the suite would take hours to say so. Once failing cases have
 * taken this long for each repeat, the run has failed anyway, and the rest is skipped.
 */
#define USUAL_PATIENCE_S 180

struct run_request {
	const struct catalog *catalog;
	const struct kernel *kernel;
	const struct options *options;
	bool slow;
	unsigned int patience_s; /* 0 to run on however long the failures take */
	unsigned int repeat;
	struct coverage *coverage; /* gets each guest's counters; or NULL */
};

/* Has a result for every case. Fails only if the kernel could not be tested at all. */
[[nodiscard]] struct results *suite_run(const struct run_request *request, GError **error);

#endif
