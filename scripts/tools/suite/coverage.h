/* SPDX-License-Identifier: GPL-2.0 */
/* Which lines of an instrumented kernel the guests ran. */
#ifndef MODLAB_SUITE_COVERAGE_H
#define MODLAB_SUITE_COVERAGE_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/report/results.h"

#define COVERAGE_PROFILE "coverage"

struct coverage;

[[nodiscard]] struct coverage *suite_coverage_new(const struct kernel *kernel, GError **error);
void suite_coverage_free(struct coverage *coverage);

typedef struct coverage coverage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(coverage, suite_coverage_free)

/* Adds a guest's counters, from any thread. Those of a guest that has crashed are lost. */
void suite_coverage_collect(struct coverage *coverage, struct vm *vm);

/* Fills in @results, and writes an lcov tracefile. Fails if no guest had any counters. */
[[nodiscard]] bool suite_coverage_finish(struct coverage *coverage, struct results *results,
					 const char *lcov_path, GError **error);

#endif
