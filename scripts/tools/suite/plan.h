/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which cases share a guest. The plan depends only on the cases and the kernel, not on
 * timing or on the number of threads, so each case finds the same kernel state in every run.
 */
#ifndef MODLAB_SUITE_PLAN_H
#define MODLAB_SUITE_PLAN_H

#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"
#include "scripts/tools/suite/setup.h"

/* Cases that run one after another in the same guest, unless one of them fails. */
struct guest_job {
	struct guest_setup *setup;
	GPtrArray *cases; /* of struct test_case */
	bool makes_snapshot; /* the first job with its setup; it boots if no snapshot is cached */
};

struct suite_plan {
	const struct kernel *kernel;
	struct kernel *builtin_kernel; /* has modlab's modules built in; NULL if no case needs it */
	struct needs_kernel facts;
	char *config_text;
	GHashTable *setups; /* maps suite_setup_key() to struct guest_setup */
	GPtrArray *jobs; /* in the order in which they should start */
};

/* Builds everything that the jobs need. A case that cannot run gets a result in @skipped. */
[[nodiscard]] struct suite_plan *suite_plan_new(const struct catalog *catalog,
						const struct kernel *kernel,
						const struct options *options, bool slow,
						struct results *skipped, GError **error);
void suite_plan_free(struct suite_plan *plan);

typedef struct suite_plan suite_plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite_plan, suite_plan_free)

#endif
