/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the cases of a catalog in parallel guests. */
#ifndef MODLAB_SUITE_RUN_H
#define MODLAB_SUITE_RUN_H

#include "scripts/lib/lab/options.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"
#include "scripts/tools/suite/coverage.h"

/* Without this limit, the suite would take hours on a kernel where every load hangs. */
#define DEFAULT_FAILURE_LIMIT_S 180

struct suite_request {
	const struct catalog *catalog;
	const struct kernel *kernel;
	const struct options *options;
	bool slow; /* the slow cases run too */
	unsigned int repeat; /* how many times each case runs */
	struct coverage *coverage; /* collects each guest's counters; may be NULL */

	/*
	 * When the failed cases together have taken this time multiplied by @repeat, the remaining
	 * cases are skipped. 0 means no limit.
	 */
	unsigned int failure_limit_s;
};

/* Returns a result for every case. Fails only if the kernel could not be tested at all. */
[[nodiscard]] struct results *suite_run(const struct suite_request *request, GError **error);

#endif
