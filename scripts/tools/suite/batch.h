/* SPDX-License-Identifier: GPL-2.0 */
/* A batch is one run of a test program in a guest. These functions judge each of its cases. */
#ifndef MODLAB_SUITE_BATCH_H
#define MODLAB_SUITE_BATCH_H

#include "qemu/host/vm.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/catalog.h"

struct case_batch {
	const struct test_case *const *cases; /* they all belong to one program */
	unsigned int count;
	const struct needs_kernel *kernel;
	int timeout_s; /* replaces each case's time limit, unless it is negative */

	/* The caller's array of @count NULLs. A case that gets no result must be run again. */
	struct case_result **results;
};

/*
 * Runs the program, which must already be in the guest, and sets at least one result. Returns true
 * if the guest can run more cases. If the host has killed QEMU, sets @error instead of a result.
 */
[[nodiscard]] bool suite_batch_run(struct vm *vm, const struct case_batch *batch, GError **error);

/* Sets the results from a finished @run, which printed nothing in its last @silent_s seconds. */
bool suite_batch_judge(const struct case_batch *batch, const struct vm_result *run,
		       double silent_s);

#endif
