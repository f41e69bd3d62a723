/* SPDX-License-Identifier: GPL-2.0 */
/* The moves of which a check is made. Those that take a step return whether the guest can go on. */
#ifndef MODLAB_CHECK_RUN_H
#define MODLAB_CHECK_RUN_H

#include "scripts/tools/check/life.h"
#include "scripts/tools/check/session.h"

/* What the kernel allocates for a module is taken for a leak if it is left this many times over. */
#define LOADS_FOR_A_LEAK 3

struct run {
	const struct life *life;
	const struct subject *subject;
	struct session session;
	GStrv slots; /* of the user's devices; see devices.h */
	bool reads_block; /* a read of one of its files could not be interrupted */
	bool must_restart;
	bool has_devices;
};

enum load {
	LOAD_LOST, /* the guest is, or the kernel has refused */
	LOAD_DONE,
	LOAD_FAILED, /* init has, and the module is parked */
};

guint check_run_count_findings(const struct run *run);
void check_run_not_exercised(struct run *run, char *why);

/* With a script, the user says that the module is to load here. */
bool check_run_means_no_hardware(const struct run *run, gint64 number);

/* Only what a module links to is staged at first. Returns whether it has asked for more. */
bool check_run_stage_requested(struct run *run);

bool check_run_start(struct run *run, enum life_guest guest);
enum load check_run_load(struct run *run, enum stage stage, unsigned int fail_nth);
gint64 check_run_init_errno(const struct run *run);
void check_run_report_failed_init(struct run *run, enum bug bug, const char *which);
bool check_run_load_again(struct run *run);

/* Whether the facts, if they were final, would give a finding. */
bool check_run_is_suspicious(const struct run *run, bool leaks, unsigned int loads);

/* Surveys the parked module again until nothing is suspicious, or the kernel has had its time. */
bool check_run_settle(struct run *run, bool leaks, unsigned int loads);

/*
 * Judges a parked module, by the facts of the step that parked it. Leaks wait for a later look
 * unless this @is_last. Returns whether it is safe to let the module go.
 */
bool check_run_survey(struct run *run, bool is_last);

bool check_run_release(struct run *run);

/* Leaves the module parked. */
bool check_run_unload(struct run *run);

bool check_run_use(struct run *run);

/* unwinding.c: fails each of init's allocations in turn, if the kernel can. */
void check_run_fail_allocations(struct run *run);

#endif
