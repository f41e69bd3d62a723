// SPDX-License-Identifier: GPL-2.0
/*
 * In the first guest, the module is loaded, used, unloaded and loaded again. If all is well, a
 * second guest races loads against unloads. On a kernel with fault injection, further guests make
 * each allocation of init fail in turn. A guest is abandoned at the first finding that leaves its
 * kernel damaged, so that the consequences of one bug are not reported as further bugs.
 */
#include "scripts/tools/check/lifecycle.h"

#include "scripts/lib/base/text.h"
#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/check/devices.h"
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/refusal.h"
#include "scripts/tools/check/script.h"
#include "scripts/tools/check/tags.h"

#define MAX_RESTARTS 4
#define SOON_MS 1000

/* kmemleak ignores objects that are under five seconds old or have changed since its last scan. */
#define KMEMLEAK_SCRIPT                                                                     \
	"cd /sys/kernel/debug && echo scan >kmemleak && sleep 5 && echo scan >kmemleak && " \
	"grep ^unreferenced kmemleak; true"

/* Waits for those of the module's timers that the last step found to be due soon. */
static bool await_timers(struct check_run *run)
{
	g_autofree char *argument = NULL;
	gint64 latest = -1;

	facts_for_each(due, run->runner.facts, "due")
		if (check_fact_number(due->fields[0]) <= SOON_MS)
			latest = MAX(latest, check_fact_number(due->fields[0]));
	if (latest < 0)
		return true;
	/* A timer may fire late by an eighth of its delay. */
	argument = g_strdup_printf("%d", (int)(latest + latest / 8 + 10));
	return check_step(&run->runner, PHASE_TIMERS, "idle", argument);
}

static bool shut_down(struct check_run *run)
{
	return check_step(&run->runner, PHASE_SHUTDOWN, "shutdown");
}

static void judge_init_error(struct check_run *run)
{
	g_autofree char *reason = klog_errno_text(check_run_init_errno(run));
	const char *lookup = check_devices_failed_lookup(run->runner.facts);

	if (*run->slots && !g_strcmp0(lookup, "pci_get_device"))
		check_run_report_failed_init(
			run, BUG_NO_MATCH,
			"pci_get_device() does not find the device that was given, and init");
	else if (check_run_means_no_hardware(run, check_run_init_errno(run)))
		check_not_exercised(run->tested, "its init finds no hardware, and fails with %s",
				    reason);
	else if (lookup && !run->plan->script)
		check_not_exercised(run->tested,
				    "its init finds no hardware with %s(), and fails with %s",
				    lookup, reason);
	else
		check_run_report_failed_init(run, BUG_INIT_FAILS, "init");
}

static void judge_failed_init(struct check_run *run)
{
	if (check_run_stage_requested(run))
		return;
	judge_init_error(run);
	check_tags_judge(run->tested, run->runner.facts);
	check_run_sequence(run, check_run_survey_with_leaks, check_run_release, shut_down);
}

/* Returns kmemleak's list of unreferenced objects, or NULL if it could not change the findings. */
static char *ask_kmemleak(struct check_run *run)
{
	bool undecided = false;
	char *report = NULL;

	facts_for_each(memory, run->runner.facts, "memory")
		undecided |= !check_leaks_is_direct(memory) && !check_leaks_is_cache(memory);
	if (undecided && kernel_option(run->tested->kernel, "DEBUG_KMEMLEAK"))
		(void)vm_shell(run->runner.vm, KMEMLEAK_SCRIPT, &report, NULL);
	return report;
}

/* Takes the parked module through one more load and unload. */
static bool repeat_lifecycle(struct check_run *run)
{
	return check_run_sequence(run, check_run_release, check_run_load_again, check_run_use,
				  check_run_unload, check_run_survey);
}

/* The module is parked after its second load, and is parked again when this returns true. */
static bool judge_leaks(struct check_run *run)
{
	g_autofree char *unreferenced = NULL;

	if (!check_run_settle(run, LOADS_FOR_A_LEAK - 1))
		return false;
	if (check_run_is_suspicious(run, LOADS_FOR_A_LEAK - 1)) {
		if (!repeat_lifecycle(run))
			return false;
		if (!check_run_settle(run, LOADS_FOR_A_LEAK))
			return false;
	}
	unreferenced = ask_kmemleak(run);
	check_leaks_judge(run->tested, run->runner.facts, LOADS_FOR_A_LEAK, unreferenced);
	return true;
}

static bool load_and_unload_at_once(struct check_run *run)
{
	struct step_runner *runner = &run->runner;

	if (!check_step(runner, PHASE_CYCLES, "load-and-unload"))
		return false;
	if (check_facts_first(runner->facts, "parked"))
		return check_run_sequence(run, check_run_survey, check_run_release);
	if (check_facts_first(runner->facts, "refcount"))
		check_report_refused_unload(run->tested, EWOULDBLOCK, runner->facts);
	else
		check_report(run->tested, BUG_CYCLES_FAIL,
			     "a load and an immediate unload fail: %s",
			     text_last_lines(runner->log, 1));
	return false;
}

static void report_unpinned(struct check_run *run, const char *path)
{
	const struct fact *served = check_facts_first(run->runner.facts, "served");
	struct diagnostic *finding = check_report(run->tested, BUG_UNLOADS_OPEN,
						  "it can be unloaded while %s is open", path);

	check_finding_add_evidence(
		finding,
		"its reference count stayed 0; the next call on the open file would jump into freed memory");
	if (served)
		check_finding_locate(run->tested, finding, served->place);
}

/* Tries to unload the module while each of its device nodes is open. */
static bool unload_while_open(struct check_run *run)
{
	const struct fact *node;

	if (!check_step(&run->runner, PHASE_EXIT, "unload-while-open"))
		return false;
	node = check_facts_first(run->runner.facts, "unpinned");
	if (node)
		report_unpinned(run, node->fields[0]);
	return !node && !check_facts_first(run->runner.facts, "waits");
}

static bool start_watched_guest(struct check_run *run)
{
	if (!check_run_start(run, GUEST_WATCHED))
		return false;
	g_strfreev(run->slots);
	run->slots = check_devices_find_slots(run->runner.vm, run->plan->guests->device_ids.words,
					      &run->runner.error);
	return run->slots;
}

/* A probe may have failed only because it requested a module that the guest does not have yet. */
static bool must_probe_again(struct check_run *run)
{
	facts_for_each(probe, run->runner.facts, "probe")
		if (check_fact_number(probe->fields[3]))
			return check_run_stage_requested(run);
	return false;
}

static bool load_first_time(struct check_run *run)
{
	enum load_outcome outcome = check_run_load(run, PHASE_INIT, 0);

	if (outcome == LOAD_INIT_FAILED)
		judge_failed_init(run);
	return outcome == LOAD_SUCCEEDED && !must_probe_again(run);
}

/* Returns whether every action was carried out. There may be findings even then. */
static bool check_in_watched_guest(struct check_run *run)
{
	struct check_result *result = run->tested->result;
	bool has_devices;

	if (!check_run_sequence(run, start_watched_guest, check_script_can_run, load_first_time,
				check_script_run, check_run_use))
		return false;
	has_devices = check_facts_first(run->runner.facts, "device");
	check_tags_judge(run->tested, run->runner.facts);
	g_free(result->not_exercised);
	result->not_exercised =
		check_devices_judge(run->tested, run->runner.facts, ARGV_OF(run->slots));

	if (!check_run_sequence(run, await_timers, check_run_unload, check_run_survey,
				repeat_lifecycle, judge_leaks, check_run_release,
				load_and_unload_at_once))
		return false;
	if (has_devices && !check_run_sequence(run, check_run_load_again, unload_while_open,
					       check_run_unload, check_run_release))
		return false;
	return shut_down(run);
}

/* This guest shuts down with the module loaded, whereas the watched guest shuts down without it. */
static bool check_in_racing_guest(struct check_run *run)
{
	struct step_runner *runner = &run->runner;
	const struct fact *failure;
	g_autofree char *reason = NULL;

	if (!check_run_start(run, GUEST_RACING))
		return false;
	if (!check_step(runner, PHASE_CYCLES, "stress"))
		return false;
	failure = check_facts_first(runner->facts, "cycle");
	if (!failure)
		return shut_down(run);
	reason = klog_errno_text(check_fact_number(failure->fields[3]));
	check_finding_quote(check_report(run->tested, BUG_CYCLES_FAIL,
					 "under %s cycles, %s %s fails with %s", failure->fields[0],
					 failure->fields[2], failure->fields[1], reason),
			    runner->log, 10);
	return false;
}

static void check_in_all_guests(struct check_run *run)
{
	unsigned int restarts = 0;
	bool completed;

	do {
		run->must_restart = false;
		completed = check_in_watched_guest(run);
	} while (run->must_restart && restarts++ < MAX_RESTARTS);
	if (run->must_restart)
		check_report(run->tested, BUG_INIT_FAILS,
			     "init fails, and asks for yet another module each time");

	if (completed && check_in_racing_guest(run))
		check_run_fail_allocations(run);
	check_step_stop_guest(&run->runner);
	lab_free(run->lab);
	g_strfreev(run->slots);
}

bool check_lifecycle(const struct check_plan *plan, GError **error)
{
	/* If a busy host has caused a timeout, repeat the check with longer limits. */
	for (unsigned int slowdown = 1;;) {
		struct check_run run = {
			.plan = plan,
			.tested = plan->tested,
			.runner = { .tested = plan->tested,
				    .timeout_s = plan->timeout_s,
				    .slowdown = slowdown },
		};

		check_in_all_guests(&run);
		if (run.runner.error) {
			g_propagate_error(error, run.runner.error);
			return false;
		}
		if (!run.runner.needed_slowdown)
			return true;
		if (slowdown == MAX_SLOWDOWN)
			return fail(
				error, STATUS_UNTESTABLE,
				"the host is too busy to tell whether %s hangs\nTry again later, or with a smaller -j.",
				plan->tested->ko->name);
		slowdown = run.runner.needed_slowdown;
		check_result_reset(plan->tested->result);
	}
}
