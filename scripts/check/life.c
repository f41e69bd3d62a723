// SPDX-License-Identifier: GPL-2.0
/*
 * A watched guest sees the module loaded, used, unloaded and loaded again. If all is well, a second
 * guest races loads against unloads; and on a kernel that can, a third fails each of init's
 * allocations in turn. A guest is given up at the first finding that leaves it unsound, so that one
 * bug is not reported again through its consequences.
 */
#include "scripts/check/life.h"

#include <errno.h>
#include <string.h>

#include "scripts/base/text.h"
#include "scripts/check/leftovers.h"
#include "scripts/check/refusal.h"
#include "scripts/check/session.h"
#include "scripts/check/tags.h"
#include "scripts/kernel/module.h"

#define MAX_INJECTIONS 250
#define MAX_RESTARTS 4
#define SOON_MS 1000

/* A check in which a busy host has caused a time-out is made again, with longer limits. */
#define MAX_ATTEMPTS 3

/* What the kernel allocates for a module is taken for a leak if it is left this many times over. */
#define LOADS_FOR_A_LEAK 3

/* How long the kernel is given, in turn, to finish what it frees late. */
static const char *const settling_ms[] = { "1", "150", "700" };

/* kmemleak ignores what is under five seconds old, and what has changed since its last scan. */
#define KMEMLEAK_SCRIPT                                                                     \
	"cd /sys/kernel/debug && echo scan >kmemleak && sleep 5 && echo scan >kmemleak && " \
	"grep ^unreferenced kmemleak; true"

struct run {
	const struct life *life;
	const struct subject *subject;
	struct session session;
	bool reads_block; /* a read of one of its files could not be interrupted */
	bool must_restart;
	bool has_devices;
};

enum load {
	LOAD_LOST, /* the guest is, or the kernel has refused */
	LOAD_DONE,
	LOAD_FAILED, /* init has, and the module is parked */
};

static guint count_findings(const struct run *run)
{
	return run->subject->result->findings->len;
}

static void not_exercised(struct run *run, char *why)
{
	g_free(run->subject->result->unexercised);
	run->subject->result->unexercised = why;
}

/* With a script, the user says that the module is to load here. */
static bool means_no_hardware(const struct run *run, gint64 number)
{
	return !run->life->script && (number == ENODEV || number == ENXIO || number == EOPNOTSUPP);
}

/* Only what a module links to is staged at first. Returns whether it has asked for more. */
static bool stage_requested(struct run *run)
{
	GPtrArray *files = run->life->files;

	facts_for_each(request, run->session.facts, "request") {
		g_autoptr(built_modules)
			found = module_find(run->subject->kernel, request->fields[0], NULL);

		for (guint i = 0; found && i < found->files->len; i++) {
			if (g_ptr_array_find_with_equal_func(files, found->files->pdata[i],
							     g_str_equal, NULL))
				continue;
			g_ptr_array_add(files, g_strdup(found->files->pdata[i]));
			run->must_restart = true;
		}
	}
	return run->must_restart;
}

static bool dependencies_loaded(struct run *run)
{
	const struct fact *failure = facts_first(run->session.facts, "dependency");
	g_autofree char *reason = NULL;
	gint64 number;

	if (!failure || stage_requested(run))
		return !failure;
	number = fact_number(failure->fields[1]);
	reason = refusal_errno_text(number);
	if (means_no_hardware(run, number))
		not_exercised(run, g_strdup_printf("it needs %s, which finds no hardware: %s",
						   failure->fields[0], reason));
	else
		finding_add_evidence(checked_add(run->subject->result, BUG_DEPENDENCY_FAILED,
						 "it needs %s, which fails to load with %s",
						 failure->fields[0], reason),
				     "%s", text_last_lines(run->session.log, 15));
	return false;
}

static bool start(struct run *run, enum life_guest guest)
{
	struct session *session = &run->session;
	struct vm *vm;

	session_end(session);
	vm = run->life->boot(run->life, guest, &session->error);
	if (!vm)
		return false;
	session_begin(session, vm);
	return session_step(session, STAGE_DEPENDENCIES, "prepare") && dependencies_loaded(run);
}

static enum load load(struct run *run, enum stage stage, unsigned int fail_nth)
{
	struct session *session = &run->session;
	g_autofree char *argument = g_strdup_printf("%u", fail_nth);
	const struct fact *result;
	gint64 number;

	if (!session_step(session, stage, "load", argument))
		return LOAD_LOST;
	if (facts_first(session->facts, "parked"))
		return LOAD_FAILED;
	result = facts_first(session->facts, "result");
	number = result ? fact_number(result->fields[0]) : EINTR;
	if (!number)
		return LOAD_DONE;
	refusal_of_load(run->life, number, session->log);
	return LOAD_LOST;
}

static gint64 init_errno(const struct run *run)
{
	const struct fact *init = facts_first(run->session.facts, "init");

	return init ? -CLAMP(fact_number(init->fields[0]), INT_MIN, INT_MAX) : 0;
}

static void report_failed_init(struct run *run, enum bug bug, const char *which)
{
	const struct fact *init = facts_first(run->session.facts, "init");
	g_autofree char *reason = refusal_errno_text(init_errno(run));
	struct finding *finding =
		checked_add(run->subject->result, bug, "%s fails with %s", which, reason);

	finding_add_evidence(finding, "%s", text_last_lines(run->session.log, 15));
	if (init)
		subject_blame(run->subject, finding, init->fields[1]);
}

static bool load_again(struct run *run)
{
	enum load outcome = load(run, STAGE_RELOAD, 0);

	if (outcome == LOAD_FAILED)
		report_failed_init(run, BUG_RELOAD_FAILS, "after a clean unload, the next load");
	return outcome == LOAD_DONE;
}

/* Whether the facts, if they were final, would give a finding. */
static bool is_suspicious(const struct run *run, bool leaks, unsigned int loads)
{
	struct subject trial = *run->subject;
	bool suspicious;

	trial.result = checked_new("", NULL);
	trial.is_trial = true;
	leftovers_judge_registered(&trial, run->session.facts);
	if (leaks)
		leaks_judge(&trial, run->session.facts, loads, NULL);
	suspicious = trial.result->findings->len;
	checked_free(trial.result);
	return suspicious;
}

/* Surveys the parked module again until nothing is suspicious, or the kernel has had its time. */
static bool settle(struct run *run, bool leaks, unsigned int loads)
{
	for (size_t i = 0; i < G_N_ELEMENTS(settling_ms) && is_suspicious(run, leaks, loads); i++)
		if (!session_step(&run->session, STAGE_AFTERWARDS, "survey", settling_ms[i]))
			return false;
	return true;
}

/*
 * Judges a parked module, by the facts of the step that parked it. Leaks wait for a later look
 * unless this @is_last. Returns whether it is safe to let the module go.
 */
static bool survey(struct run *run, bool is_last)
{
	const struct subject *subject = run->subject;
	guint before = count_findings(run);
	bool clean;

	leftovers_judge_running(subject, run->session.facts);
	if (facts_first(run->session.facts, "full"))
		checked_note(subject->result, "it allocates too much for every leak to be seen");
	if (!settle(run, is_last, 0))
		return false;
	leftovers_judge_registered(subject, run->session.facts);
	clean = count_findings(run) == before;
	if ((is_last || !clean) && !checked_find(subject->result, BUG_LEFT_DRIVER))
		leaks_judge(subject, run->session.facts, 0, NULL);
	return clean;
}

static bool release(struct run *run)
{
	return session_step(&run->session, STAGE_AFTERWARDS, "release");
}

/* Leaves the module parked. */
static bool unload(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *result;

	if (!session_step(session, STAGE_EXIT, "unload"))
		return false;
	if (facts_first(session->facts, "parked"))
		return true;
	result = facts_first(session->facts, "result");
	refusal_of_unload(run->subject, result ? fact_number(result->fields[0]) : EINTR,
			  session->facts);
	return false;
}

static bool use(struct run *run)
{
	struct session *session = &run->session;
	const char *how = run->reads_block ? "open" : "read";

	if (!session_step(session, STAGE_USE, "use", how))
		return false;
	/* The script has unloaded it. */
	if (facts_first(session->facts, "absent") &&
	    !(load_again(run) && session_step(session, STAGE_USE, "use", how)))
		return false;
	if (!facts_first(session->facts, "blocked"))
		return true;
	if (run->reads_block)
		checked_add(run->subject->result, BUG_USE_HANGS,
			    "opening or closing one of its files hangs, and cannot be interrupted");
	else
		checked_note(run->subject->result,
			     "its files were not read, as a read blocks for good");
	run->must_restart = !run->reads_block;
	run->reads_block = true;
	return false;
}

/* Lets the timers fire that the last step has found to be due soon. */
static bool await_timers(struct run *run)
{
	g_autofree char *argument = NULL;
	gint64 latest = -1;

	facts_for_each(due, run->session.facts, "due")
		if (fact_number(due->fields[0]) <= SOON_MS)
			latest = MAX(latest, fact_number(due->fields[0]));
	if (latest < 0)
		return true;
	/* The timer wheel may be late by an eighth. */
	argument = g_strdup_printf("%d", (int)(latest + latest / 8 + 10));
	return session_step(&run->session, STAGE_IDLE, "idle", argument);
}

static bool run_script(struct run *run)
{
	struct session *session = &run->session;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autoptr(fileset) files = fileset_new();
	g_auto(GStrv) others = NULL;

	g_strv_builder_add_many(builder, LIFECYCLE_PROGRAM, "others", NULL);
	if (run->life->script_modules)
		g_strv_builder_addv(builder, (const char **)run->life->script_modules);
	others = g_strv_builder_end(builder);
	fileset_add_data(files, SCRIPT_FILE, 0755, run->life->script, -1);
	if ((others[2] && !session_run(session, STAGE_DEPENDENCIES, (const char *const *)others)) ||
	    !vm_send(session->vm, files, &session->error) ||
	    !session_run(session, STAGE_SCRIPT, ARGV("sh", "-c", "sh " SCRIPT_FILE " 2>&1")))
		return false;
	if (session->result.status)
		finding_add_evidence(checked_add(run->subject->result, BUG_SCRIPT_FAILS,
						 "the script fails with status %d",
						 session->result.status),
				     "%s", text_last_lines(session->result.out->str, 30));
	return true;
}

static bool shut_down(struct run *run)
{
	return session_step(&run->session, STAGE_SHUTDOWN, "shutdown");
}

static void judge_failed_init(struct run *run)
{
	g_autofree char *reason = refusal_errno_text(init_errno(run));

	if (stage_requested(run))
		return;
	if (means_no_hardware(run, init_errno(run)))
		not_exercised(run, g_strdup_printf("its init finds no hardware, and fails with %s",
						   reason));
	else
		report_failed_init(run, BUG_INIT_FAILS, "init");
	tags_judge(run->subject, run->session.facts);
	if (survey(run, true) && release(run))
		shut_down(run);
}

/* Returns the addresses that kmemleak finds no reference to; NULL if it is not worth asking. */
static char *ask_kmemleak(struct run *run)
{
	bool undecided = false;
	char *report = NULL;

	facts_for_each(memory, run->session.facts, "memory")
		undecided |= !leaks_is_direct(memory) && !leaks_is_cache(memory);
	if (undecided && kernel_config(run->subject->kernel, "DEBUG_KMEMLEAK"))
		vm_shell(run->session.vm, KMEMLEAK_SCRIPT, &report, NULL);
	return report;
}

/* With the module parked after its second load. Leaves it parked. */
static bool judge_leaks(struct run *run)
{
	g_autofree char *unreferenced = NULL;

	if (!settle(run, true, LOADS_FOR_A_LEAK - 1))
		return false;
	if (is_suspicious(run, true, LOADS_FOR_A_LEAK - 1) &&
	    !(release(run) && load_again(run) && use(run) && unload(run) && survey(run, false) &&
	      settle(run, true, LOADS_FOR_A_LEAK)))
		return false;
	unreferenced = ask_kmemleak(run);
	leaks_judge(run->subject, run->session.facts, LOADS_FOR_A_LEAK, unreferenced);
	return true;
}

static bool blink(struct run *run)
{
	struct session *session = &run->session;

	if (!session_step(session, STAGE_CYCLES, "blink"))
		return false;
	if (facts_first(session->facts, "parked"))
		return survey(run, false) && release(run);
	if (facts_first(session->facts, "refcount"))
		refusal_of_unload(run->subject, EWOULDBLOCK, session->facts);
	else
		checked_add(run->subject->result, BUG_CYCLES_FAIL,
			    "a load and an immediate unload fail: %s",
			    text_last_lines(session->log, 1));
	return false;
}

/* Returns whether the guest is still sound, with the module unloaded. */
static bool unload_while_open(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *node;

	if (!load_again(run) || !session_step(session, STAGE_EXIT, "hold"))
		return false;
	node = facts_first(session->facts, "unpinned");
	if (node)
		finding_add_evidence(
			checked_add(run->subject->result, BUG_UNLOADS_OPEN,
				    "it can be unloaded while %s is open", node->fields[0]),
			"its reference count stayed 0; the next call on the open file would jump into freed memory");
	return !node && !facts_first(session->facts, "waits") && unload(run) && release(run);
}

/* Returns whether the module got through, though it may have findings. */
static bool watch_life(struct run *run)
{
	enum load outcome = start(run, LIFE_WATCHED) ? load(run, STAGE_INIT, 0) : LOAD_LOST;

	if (outcome == LOAD_FAILED)
		judge_failed_init(run);
	if (outcome != LOAD_DONE || (run->life->script && !run_script(run)) || !use(run))
		return false;
	run->has_devices = facts_first(run->session.facts, "device");
	tags_judge(run->subject, run->session.facts);
	not_exercised(run, tags_missing_hardware(run->session.facts));

	return await_timers(run) && unload(run) && survey(run, false) && release(run) &&
	       load_again(run) && use(run) && unload(run) && survey(run, false) &&
	       judge_leaks(run) && release(run) && blink(run) &&
	       (!run->has_devices || unload_while_open(run)) && shut_down(run);
}

/* This guest is shut down with the module loaded, as the first was without. */
static bool race(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *failure;
	g_autofree char *reason = NULL;

	if (!start(run, LIFE_RACING) || !session_step(session, STAGE_CYCLES, "stress"))
		return false;
	failure = facts_first(session->facts, "cycle");
	if (!failure)
		return shut_down(run);
	reason = refusal_errno_text(fact_number(failure->fields[3]));
	finding_add_evidence(checked_add(run->subject->result, BUG_CYCLES_FAIL,
					 "under %s cycles, %s %s fails with %s", failure->fields[0],
					 failure->fields[2], failure->fields[1], reason),
			     "%s", text_last_lines(session->log, 10));
	return false;
}

/* Says, in each finding from @first on, which failure has brought it out. */
static void credit_injection(struct run *run, guint first, unsigned int nth, const char *place)
{
	g_autofree char *where = place ? subject_describe(run->subject, place) : NULL;

	for (guint i = first; i < count_findings(run); i++) {
		struct finding *finding = run->subject->result->findings->pdata[i];
		g_autofree char *message = finding->message;

		finding->message = g_strdup_printf("if allocation %u of init fails%s%s, %s", nth,
						   where ? ", in " : "", where ?: "", message);
	}
}

/* With the module parked after such a failure: fails it again while a leak may be building up. */
static bool repeat_failure(struct run *run, unsigned int nth)
{
	for (unsigned int loads = 1;; loads++) {
		enum load outcome;

		if (!settle(run, true, loads))
			return false;
		if (!is_suspicious(run, true, loads))
			return true;
		if (loads == LOADS_FOR_A_LEAK)
			break;
		outcome = release(run) ? load(run, STAGE_INIT, nth) : LOAD_LOST;
		if (outcome != LOAD_FAILED)
			return outcome == LOAD_DONE && unload(run);
	}
	leaks_judge(run->subject, run->session.facts, LOADS_FOR_A_LEAK, NULL);
	return true;
}

/* Returns whether to go on with the next allocation. */
static bool fail_allocation(struct run *run, unsigned int nth)
{
	guint before = count_findings(run);
	enum load outcome = load(run, STAGE_INIT, nth);
	const struct fact *denied = facts_first(run->session.facts, "denied");
	g_autofree char *place = denied ? g_strdup(denied->place) : NULL;
	bool sound;

	if (outcome != LOAD_LOST && !facts_first(run->session.facts, "injected"))
		return false;
	sound = (outcome == LOAD_FAILED || (outcome == LOAD_DONE && use(run) && unload(run))) &&
		survey(run, true);
	if (sound && outcome == LOAD_FAILED && count_findings(run) == before)
		sound = repeat_failure(run, nth);
	sound = sound && release(run);
	credit_injection(run, before, nth, place);
	return sound && count_findings(run) == before;
}

static void fail_each_allocation(struct run *run)
{
	unsigned int nth = 1;

	if (!start(run, LIFE_WATCHED))
		return;
	/* kmemleak allocates a record for each object, and those would be failed in turn too. */
	if (kernel_config(run->subject->kernel, "DEBUG_KMEMLEAK") &&
	    !vm_shell(run->session.vm, "echo off >/sys/kernel/debug/kmemleak", NULL,
		      &run->session.error))
		return;
	run->session.injecting = true;
	while (nth <= MAX_INJECTIONS && fail_allocation(run, nth))
		nth++;
	if (nth > MAX_INJECTIONS)
		checked_note(run->subject->result,
			     "only the first " G_STRINGIFY(
				     MAX_INJECTIONS) " allocations of init were failed");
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
		checked_add(subject->result, BUG_INIT_FAILS,
			    "init fails, and asks for yet another module each time");

	if (sound && race(run) && kernel_config(subject->kernel, "FAILSLAB") &&
	    kernel_config(subject->kernel, "FAULT_INJECTION_DEBUG_FS") &&
	    !checked_find(subject->result, BUG_MEMORY_LEAK))
		fail_each_allocation(run);
	session_end(&run->session);
}

bool life_check(const struct life *life, GError **error)
{
	unsigned int slowdown = 1;

	for (unsigned int attempt = 1;; attempt++) {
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
		slowdown = run.session.needed_slowdown;
		if (!slowdown)
			return true;
		if (attempt == MAX_ATTEMPTS)
			break;
		checked_reset(life->subject->result);
	}
	checked_note(life->subject->result, "the host was too busy to tell slowness from a hang");
	return true;
}
