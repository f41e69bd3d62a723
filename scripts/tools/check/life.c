// SPDX-License-Identifier: GPL-2.0
/*
 * A watched guest sees the module loaded, used, unloaded and loaded again. If all is well, a second
 * guest races loads against unloads; and on a kernel that can, others fail each of init's
 * allocations in turn. A guest is given up at the first finding that leaves it unsound, so that one
 * bug is not reported again through its consequences.
 */
#include "scripts/tools/check/life.h"

#include "scripts/lib/base/text.h"
#include "scripts/lib/klog/errnos.h"
#include "scripts/tools/check/devices.h"
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/refusal.h"
#include "scripts/tools/check/run.h"
#include "scripts/tools/check/script.h"
#include "scripts/tools/check/tags.h"

#define MAX_RESTARTS 4
#define SOON_MS 1000

/* kmemleak ignores what is under five seconds old, and what has changed since its last scan. */
#define KMEMLEAK_SCRIPT                                                                     \
	"cd /sys/kernel/debug && echo scan >kmemleak && sleep 5 && echo scan >kmemleak && " \
	"grep ^unreferenced kmemleak; true"

/* Lets the timers fire that the last step has found to be due soon. */
static bool await_timers(struct run *run)
{
	g_autofree char *argument = NULL;
	gint64 latest = -1;

	facts_for_each(due, run->session.facts, "due")
		if (check_fact_number(due->fields[0]) <= SOON_MS)
			latest = MAX(latest, check_fact_number(due->fields[0]));
	if (latest < 0)
		return true;
	/* The timer wheel may be late by an eighth. */
	argument = g_strdup_printf("%d", (int)(latest + latest / 8 + 10));
	return session_step(&run->session, STAGE_IDLE, "idle", argument);
}

static bool shut_down(struct run *run)
{
	return session_step(&run->session, STAGE_SHUTDOWN, "shutdown");
}

static void judge_init_error(struct run *run)
{
	g_autofree char *reason = klog_errno_text(check_run_init_errno(run));
	const char *lookup = check_devices_failed_lookup(run->session.facts);

	if (*run->slots && !g_strcmp0(lookup, "pci_get_device"))
		check_run_report_failed_init(
			run, BUG_NO_MATCH,
			"pci_get_device() does not find the device that was given, and init");
	else if (check_run_means_no_hardware(run, check_run_init_errno(run)))
		check_run_not_exercised(
			run,
			g_strdup_printf("its init finds no hardware, and fails with %s", reason));
	else if (lookup && !run->life->script)
		check_run_not_exercised(
			run,
			g_strdup_printf("its init finds no hardware with %s(), and fails with %s",
					lookup, reason));
	else
		check_run_report_failed_init(run, BUG_INIT_FAILS, "init");
}

static void judge_failed_init(struct run *run)
{
	if (check_run_stage_requested(run))
		return;
	judge_init_error(run);
	check_tags_judge(run->subject, run->session.facts);
	if (check_run_survey(run, true) && check_run_release(run))
		shut_down(run);
}

/* Returns the addresses that kmemleak finds no reference to; NULL if it is not worth asking. */
static char *ask_kmemleak(struct run *run)
{
	bool undecided = false;
	char *report = NULL;

	facts_for_each(memory, run->session.facts, "memory")
		undecided |= !check_leaks_is_direct(memory) && !check_leaks_is_cache(memory);
	if (undecided && kernel_option(run->subject->kernel, "DEBUG_KMEMLEAK"))
		(void)vm_shell(run->session.vm, KMEMLEAK_SCRIPT, &report, NULL);
	return report;
}

/* With the module parked after its second load. Leaves it parked. */
static bool judge_leaks(struct run *run)
{
	g_autofree char *unreferenced = NULL;

	if (!check_run_settle(run, true, LOADS_FOR_A_LEAK - 1))
		return false;
	if (check_run_is_suspicious(run, true, LOADS_FOR_A_LEAK - 1) &&
	    !(check_run_release(run) && check_run_load_again(run) && check_run_use(run) &&
	      check_run_unload(run) && check_run_survey(run, false) &&
	      check_run_settle(run, true, LOADS_FOR_A_LEAK)))
		return false;
	unreferenced = ask_kmemleak(run);
	check_leaks_judge(run->subject, run->session.facts, LOADS_FOR_A_LEAK, unreferenced);
	return true;
}

static bool blink(struct run *run)
{
	struct session *session = &run->session;

	if (!session_step(session, STAGE_CYCLES, "load-and-unload"))
		return false;
	if (facts_first(session->facts, "parked"))
		return check_run_survey(run, false) && check_run_release(run);
	if (facts_first(session->facts, "refcount"))
		check_refusal_of_unload(run->subject, EWOULDBLOCK, session->facts);
	else
		check_result_add(run->subject->result, BUG_CYCLES_FAIL,
				 "a load and an immediate unload fail: %s",
				 text_last_lines(session->log, 1));
	return false;
}

static void report_unpinned(struct run *run, const char *path)
{
	const struct fact *served = facts_first(run->session.facts, "served");
	struct finding *finding = check_result_add(run->subject->result, BUG_UNLOADS_OPEN,
						   "it can be unloaded while %s is open", path);

	check_finding_add_evidence(
		finding,
		"its reference count stayed 0; the next call on the open file would jump into freed memory");
	if (served)
		check_subject_blame(run->subject, finding, served->place);
}

/* Returns whether the guest is still sound, with the module unloaded. */
static bool unload_while_open(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *node;

	if (!check_run_load_again(run) || !session_step(session, STAGE_EXIT, "unload-while-open"))
		return false;
	node = facts_first(session->facts, "unpinned");
	if (node)
		report_unpinned(run, node->fields[0]);
	return !node && !facts_first(session->facts, "waits") && check_run_unload(run) &&
	       check_run_release(run);
}

static bool start_watching(struct run *run)
{
	if (!check_run_start(run, LIFE_WATCHED) ||
	    (run->life->script && !check_script_can_run(run)))
		return false;
	g_strfreev(run->slots);
	run->slots = check_devices_find_slots(run->session.vm, run->life->device_ids,
					      &run->session.error);
	return run->slots;
}

/* A probe may have failed for want of a module that was not staged. */
static bool must_probe_again(struct run *run)
{
	facts_for_each(probe, run->session.facts, "probe")
		if (check_fact_number(probe->fields[3]))
			return check_run_stage_requested(run);
	return false;
}

/* Returns whether the module got through, though it may have findings. */
static bool watch_life(struct run *run)
{
	enum load outcome = start_watching(run) ? check_run_load(run, STAGE_INIT, 0) : LOAD_LOST;

	if (outcome == LOAD_FAILED)
		judge_failed_init(run);
	if (outcome != LOAD_DONE || must_probe_again(run))
		return false;
	if ((run->life->script && !check_script_run(run)) || !check_run_use(run))
		return false;
	run->has_devices = facts_first(run->session.facts, "device");
	check_tags_judge(run->subject, run->session.facts);
	check_run_not_exercised(run, check_devices_judge(run->subject, run->session.facts,
							 ARGV_OF(run->slots)));

	return await_timers(run) && check_run_unload(run) && check_run_survey(run, false) &&
	       check_run_release(run) && check_run_load_again(run) && check_run_use(run) &&
	       check_run_unload(run) && check_run_survey(run, false) && judge_leaks(run) &&
	       check_run_release(run) && blink(run) &&
	       (!run->has_devices || unload_while_open(run)) && shut_down(run);
}

/* This guest is shut down with the module loaded, as the first was without. */
static bool race(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *failure;
	g_autofree char *reason = NULL;

	if (!check_run_start(run, LIFE_RACING) || !session_step(session, STAGE_CYCLES, "stress"))
		return false;
	failure = facts_first(session->facts, "cycle");
	if (!failure)
		return shut_down(run);
	reason = klog_errno_text(check_fact_number(failure->fields[3]));
	check_finding_add_evidence(check_result_add(run->subject->result, BUG_CYCLES_FAIL,
						    "under %s cycles, %s %s fails with %s",
						    failure->fields[0], failure->fields[2],
						    failure->fields[1], reason),
				   "%s", text_last_lines(session->log, 10));
	return false;
}

static void live(struct run *run)
{
	const struct subject *subject = run->subject;
	unsigned int restarts = 0;
	bool sound;

	do {
		run->must_restart = false;
		sound = watch_life(run);
	} while (run->must_restart && restarts++ < MAX_RESTARTS);
	if (run->must_restart)
		check_result_add(subject->result, BUG_INIT_FAILS,
				 "init fails, and asks for yet another module each time");

	if (sound && race(run))
		check_run_fail_allocations(run);
	check_session_end(&run->session);
	g_strfreev(run->slots);
}

bool check_life_check(const struct life *life, GError **error)
{
	/* A check in which a busy host has caused a time-out is made again, with longer limits. */
	for (unsigned int slowdown = 1;;) {
		struct run run = {
			.life = life,
			.subject = life->subject,
			.session = { .subject = life->subject,
				     .timeout_s = life->timeout_s,
				     .slowdown = slowdown,
				     .on_request = life->on_request },
		};

		live(&run);
		if (run.session.error) {
			g_propagate_error(error, run.session.error);
			return false;
		}
		if (!run.session.needed_slowdown)
			return true;
		if (slowdown == MAX_SLOWDOWN)
			return fail(
				error, STATUS_UNTESTABLE,
				"the host is too busy to tell whether %s hangs\nTry again later, or with a smaller -j.",
				life->subject->ko->name);
		slowdown = run.session.needed_slowdown;
		check_result_reset(life->subject->result);
	}
}
