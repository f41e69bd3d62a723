/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The actions that make up a check: load, use, unload, and look for leftovers. An action returns
 * whether the check can go on in the same guest. If it cannot, the action has recorded why.
 *
 * A module is "parked" when its exit function has returned or its init function has failed, and
 * the watcher (modules/watch) keeps the kernel from freeing it.
 */
#ifndef MODLAB_CHECK_RUN_H
#define MODLAB_CHECK_RUN_H

#include "scripts/tools/check/guests.h"
#include "scripts/tools/check/step.h"
#include "scripts/tools/check/submission.h"

/* Memory that the kernel allocated for a module is a leak if this many loads each leave some. */
#define LOADS_FOR_A_LEAK 3

/* What is to be checked, and in which guests. */
struct check_plan {
	const struct tested_module *tested;
	const struct submission *submission;
	const struct check_guests *guests;
	struct args *files; /* the guest's modules; the ones that init requests are added later */
	const char *script; /* the text of the user's script, or NULL */
	unsigned int timeout_s;
};

/* The state of one attempt to carry out a plan. */
struct check_run {
	const struct check_plan *plan;
	const struct tested_module *tested;
	struct lab *lab; /* the lab that booted the current guest */
	struct step_runner runner;
	GStrv slots; /* the PCI addresses of the user's devices */
	bool reads_block; /* a read of one of the module's files could not be interrupted */
	bool must_restart; /* the check has to start again in a new guest */
};

enum load_outcome {
	LOAD_ABORTED, /* the guest crashed or hung, or the loader refused the file */
	LOAD_SUCCEEDED,
	LOAD_INIT_FAILED, /* init returned an error, and the module is parked */
};

typedef bool check_action(struct check_run *run);

/* Runs the actions in order, and stops at the first one that returns false. */
bool check_run_actions(struct check_run *run, check_action *const *actions);
#define check_run_sequence(run, ...) \
	check_run_actions(run, (check_action *const[]){ __VA_ARGS__, NULL })

/*
 * Whether the errno @number means that hardware is absent. Always false if the user gave a script,
 * because then every failed load counts as a bug.
 */
bool check_run_means_no_hardware(const struct check_run *run, gint64 number);

/*
 * If, in the last step, the kernel requested modules that the guest lacks, adds them to
 * plan->files. Returns whether the check must then restart in a new guest.
 */
bool check_run_stage_requested(struct check_run *run);

/* Replaces the current guest with a new one, and loads the module's dependencies there. */
bool check_run_start(struct check_run *run, enum check_guest_kind kind);

/* If @fail_nth is not 0, the allocation with that number fails during init. */
enum load_outcome check_run_load(struct check_run *run, enum check_phase phase,
				 unsigned int fail_nth);
gint64 check_run_init_errno(const struct check_run *run);

/* Adds the finding "@what fails with ERRNO" for the load in the last step. */
void check_run_report_failed_init(struct check_run *run, enum bug bug, const char *what);

bool check_run_load_again(struct check_run *run);

/* Opens and reads the files that the module has created. */
bool check_run_use(struct check_run *run);

/* Unloading leaves the module parked. Releasing lets the kernel free the parked module. */
bool check_run_unload(struct check_run *run);
bool check_run_release(struct check_run *run);

/* Whether the last step's facts show leftovers or leaks. check_leaks_judge() explains @loads. */
bool check_run_is_suspicious(const struct check_run *run, unsigned int loads);

/* While the facts are suspicious, gives the kernel time to free things, up to about a second. */
bool check_run_settle(struct check_run *run, unsigned int loads);

/*
 * These report what the module has left behind, and must be called directly after the step that
 * parked the module. They return whether it is safe to release the module. check_run_survey()
 * reports leaks only if releasing is unsafe. Otherwise the module is loaded again, and those later
 * loads give better evidence of leaks.
 */
bool check_run_survey(struct check_run *run);
bool check_run_survey_with_leaks(struct check_run *run);

/* injection.c: makes each allocation of init fail in turn, if the kernel has fault injection. */
void check_run_fail_allocations(struct check_run *run);

#endif
