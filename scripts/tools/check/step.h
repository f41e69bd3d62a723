/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A step is one command in the guest, usually a run of qemu/guest/lifecycle. This file runs steps,
 * and turns the crashes, hangs and kernel warnings that can occur in any step into findings.
 */
#ifndef MODLAB_CHECK_STEP_H
#define MODLAB_CHECK_STEP_H

#include "qemu/guest/lifecycle/paths.h"
#include "qemu/host/vm.h"
#include "scripts/lib/klog/log.h"
#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/module.h"

/* On a busy host, the time limits in the guest are multiplied by up to this factor. */
constexpr unsigned int MAX_SLOWDOWN = 32;

/* The phase of a step decides which finding a crash or a hang during that step becomes. */
enum check_phase {
	PHASE_DEPENDENCIES,
	PHASE_INIT,
	PHASE_SCRIPT,
	PHASE_USE,
	PHASE_TIMERS,
	PHASE_EXIT,
	PHASE_AFTER_UNLOAD,
	PHASE_RELOAD,
	PHASE_CYCLES,
	PHASE_SHUTDOWN,
};

struct step_runner {
	const struct tested_module *tested;
	struct vm *vm; /* the runner owns this guest */
	unsigned int timeout_s; /* the time limit of one step, or 0 for no limit */
	unsigned int slowdown; /* multiplies every time limit in the guest; at least 1 */
	unsigned int needed_slowdown; /* not 0 if a step timed out because the host was busy */
	gint64 real_us; /* the time that all steps have taken */
	gint64 usable_us; /* the part of that time in which the host let the guest run */
	bool injecting; /* allocations are made to fail, so the kernel itself might warn */

	/* These describe the last step. */
	struct vm_result result;
	struct facts *facts;
	char *log; /* the kernel's messages */

	GError *error; /* set if the check itself has failed, as opposed to finding a bug */
};

/* Stops the guest, so that the runner can be given another guest. Keeps @runner->error. */
void check_step_stop_guest(struct step_runner *runner);

/* Returns whether the guest can run further steps. If it cannot, there is a finding or an error. */
bool check_step_run(struct step_runner *runner, enum check_phase phase, const char *const *argv);

/* Like check_step_run(), for the lifecycle program with the given arguments. */
#define check_step(runner, phase, ...) \
	check_step_run(runner, phase, ARGV(LIFECYCLE_PROGRAM, __VA_ARGS__))

/*
 * A splat is a warning or crash report in the kernel's log. Returns the bug that @splat shows. For
 * a crash, returns BUG_NONE, because the kind of finding then depends on the phase.
 */
enum bug check_bug_of_splat(const struct splat *splat);

#endif
