/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which cases share a guest. That depends on the cases and the kernel alone, never on timing or on
 * the number of workers, so each case meets the same state in every run.
 */
#ifndef MODLAB_SUITE_PLAN_H
#define MODLAB_SUITE_PLAN_H

#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"
#include "scripts/tools/suite/setup.h"

struct job {
	struct setup *setup;
	GPtrArray *cases; /* of struct test_case */
	bool makes_snapshot; /* the first of its setup */
};

struct plan {
	const struct kernel *kernel;
	struct kernel *builtin_kernel; /* opened if a case needs it */
	struct needs_kernel facts;
	char *config_text;
	GHashTable *setups; /* by suite_setup_key() */
	GPtrArray *jobs; /* in the order in which to start them */
};

/* Builds all that the jobs need. Cases that cannot run go to @skipped instead. */
[[nodiscard]] struct plan *suite_plan_new(const struct catalog *catalog,
					  const struct kernel *kernel,
					  const struct options *options, bool slow,
					  struct results *skipped, GError **error);
void suite_plan_free(struct plan *plan);

typedef struct plan plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, suite_plan_free)

#endif
