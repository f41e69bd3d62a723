/* SPDX-License-Identifier: GPL-2.0 */
/* Measures which lines of the module loader the guests have run. The kernel must use gcov. */
#ifndef MODLAB_SUITE_COVERAGE_H
#define MODLAB_SUITE_COVERAGE_H

#include "qemu/host/vm.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/report/results.h"

#define COVERAGE_PROFILE "coverage"

[[nodiscard]] struct coverage *suite_coverage_new(const struct kernel *kernel, GError **error);
void suite_coverage_free(struct coverage *coverage);

typedef struct coverage coverage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(coverage, suite_coverage_free)

/* Adds a guest's counters to the totals, unless the guest has crashed. Any thread may call it. */
void suite_coverage_collect(struct coverage *coverage, struct vm *vm);

/* Adds the totals to @results, and writes an lcov file. Fails if no guest gave its counters. */
[[nodiscard]] bool suite_coverage_finish(struct coverage *coverage, struct results *results,
					 const char *lcov_path, GError **error);

#endif
