/* SPDX-License-Identifier: GPL-2.0 */
/* One run of a test program in a guest, and what it comes to for each of its cases. */
#ifndef MODLAB_SUITE_BATCH_H
#define MODLAB_SUITE_BATCH_H

#include "qemu/host/vm.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"

struct batch {
	const struct test_case *const *cases; /* all of one program */
	unsigned int count;
	const struct needs_kernel *kernel;
	int timeout_s; /* replaces each case's own, unless it is negative */

	/*
	 * Room for @count, zeroed. Afterwards at least one is set, and those that are not have still
	 * to be run.
	 */
	struct case_result **results;
};

/*
 * The program must be in the guest. Returns whether that is fit for more cases. If the host has
 * killed the guest, that says nothing of any case: then @error is set, and no result.
 */
[[nodiscard]] bool suite_batch_run(struct vm *vm, const struct batch *batch, GError **error);

/* The second half of that. @silent_s is for how long the program had said nothing at its end. */
bool suite_batch_judge(const struct batch *batch, const struct vm_result *run, double silent_s);

#endif
