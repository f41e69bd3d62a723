// SPDX-License-Identifier: GPL-2.0
#include "scripts/check/run.h"

#include "scripts/base/text.h"
#include "scripts/check/devices.h"
#include "scripts/check/leftovers.h"
#include "scripts/check/refusal.h"
#include "scripts/kernel/differences.h"
#include "scripts/kernel/module.h"
#include "scripts/klog/errnos.h"

/* How long the kernel is given, in turn, to finish what it frees late. */
static const char *const settling_ms[] = { "1", "150", "700" };

guint run_count_findings(const struct run *run)
{
	return run->subject->result->findings->len;
}

void run_not_exercised(struct run *run, char *why)
{
	g_free(run->subject->result->unexercised);
	run->subject->result->unexercised = why;
}

bool run_means_no_hardware(const struct run *run, gint64 number)
{
	return !run->life->script && devices_errno_means_absent(number);
}

bool run_stage_requested(struct run *run)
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

/* One of the kernel's own modules does not load, which cannot be the fault of what needs it. */
static void excuse_dependency(struct run *run, const char *name, gint64 number)
{
	g_autofree char *reason = klog_errno_text(number);

	if (run->life->script || number == ENOEXEC || number == EBADMSG || number == EKEYREJECTED ||
	    number == ENOMEM)
		fail(&run->session.error, STATUS_UNTESTABLE,
		     "the kernel's own module %s, which %s needs, fails to load with %s:\n%s", name,
		     run->subject->ko->name, reason, text_last_lines(run->session.log, 5));
	else
		run_not_exercised(
			run,
			g_strdup_printf("it needs the kernel's module %s, which fails here with %s",
					name, reason));
}

static bool dependencies_loaded(struct run *run)
{
	const struct fact *failure = facts_first(run->session.facts, "dependency");
	g_autofree char *reason = NULL;
	gint64 number;

	if (!failure || run_stage_requested(run))
		return !failure;
	number = fact_number(failure->fields[1]);
	reason = klog_errno_text(number);
	if (run_means_no_hardware(run, number))
		run_not_exercised(run, g_strdup_printf("it needs %s, which finds no hardware: %s",
						       failure->fields[0], reason));
	else if (fact_number(failure->fields[2]))
		excuse_dependency(run, failure->fields[0], number);
	else
		finding_add_evidence(checked_add(run->subject->result, BUG_DEPENDENCY_FAILED,
						 "it needs %s, which fails to load with %s",
						 failure->fields[0], reason),
				     "%s", text_last_lines(run->session.log, 15));
	return false;
}

/* Returns whether the watcher sees enough for its findings to be true. */
static bool judge_hooks(struct run *run)
{
	facts_for_each(hook, run->session.facts, "unhooked") {
		gint64 number = fact_number(hook->fields[1]);
		g_autofree char *reason = number == EPROTOTYPE ?
						  g_strdup("its arguments have changed") :
					  number == ENOENT ? g_strdup("it is not there") :
							     klog_errno_text(number);
		g_autofree char *trouble =
			g_strdup_printf("check cannot follow %s() in Linux %s: %s", hook->fields[0],
					run->subject->kernel->release, reason);

		if (fact_number(hook->fields[2]))
			return fail(
				&run->session.error, STATUS_UNTESTABLE,
				"%s\nIts findings would be wrong. Use another kernel, or a newer modlab.",
				trouble);
		checked_note(run->subject->result, trouble);
	}
	return true;
}

bool run_start(struct run *run, enum life_guest guest)
{
	struct session *session = &run->session;
	struct vm *vm;

	session_end(session);
	vm = run->life->boot(run->life, guest, &session->error);
	if (!vm)
		return false;
	session->vm = vm;
	if (!session_step(session, STAGE_DEPENDENCIES, "prepare") || !judge_hooks(run))
		return false;
	return dependencies_loaded(run);
}

/* The kernel loads such a module, and newer ones do not even log where it has gone wrong. */
static void judge_positive_init(struct run *run)
{
	const struct fact *init = facts_first(run->session.facts, "init");
	struct checked *result = run->subject->result;

	if (run_init_errno(run) < 0 && !checked_find(result, BUG_INIT_POSITIVE))
		subject_blame(run->subject,
			      checked_add(result, BUG_INIT_POSITIVE,
					  "init returns %s, which the kernel takes for success",
					  init->fields[0]),
			      init->fields[1]);
}

enum load run_load(struct run *run, enum stage stage, unsigned int fail_nth)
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
	if (!number) {
		judge_positive_init(run);
		return LOAD_DONE;
	}
	refusal_of_load(run->life, number, session->log);
	return LOAD_LOST;
}

gint64 run_init_errno(const struct run *run)
{
	const struct fact *init = facts_first(run->session.facts, "init");

	return init ? -CLAMP(fact_number(init->fields[0]), INT_MIN, INT_MAX) : 0;
}

void run_report_failed_init(struct run *run, enum bug bug, const char *which)
{
	const struct fact *init = facts_first(run->session.facts, "init");
	g_autofree char *reason = klog_errno_text(run_init_errno(run));
	struct finding *finding =
		checked_add(run->subject->result, bug, "%s fails with %s", which, reason);

	if (run_init_errno(run) == EEXIST &&
	    kernel_has(run->subject->kernel, DIFFERENCE_INIT_EEXIST_IS_EBUSY))
		finding_add_evidence(
			finding,
			"this kernel passes that on as EBUSY, so insmod says \"Device or resource busy\"");
	finding_add_evidence(finding, "%s", text_last_lines(run->session.log, 15));
	if (init)
		subject_blame(run->subject, finding, init->fields[1]);
}

bool run_load_again(struct run *run)
{
	enum load outcome = run_load(run, STAGE_RELOAD, 0);

	if (outcome == LOAD_FAILED)
		run_report_failed_init(run, BUG_RELOAD_FAILS,
				       "after a clean unload, the next load");
	return outcome == LOAD_DONE;
}

bool run_is_suspicious(const struct run *run, bool leaks, unsigned int loads)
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

bool run_settle(struct run *run, bool leaks, unsigned int loads)
{
	for (size_t i = 0; i < G_N_ELEMENTS(settling_ms) && run_is_suspicious(run, leaks, loads);
	     i++)
		if (!session_step(&run->session, STAGE_AFTERWARDS, "survey", settling_ms[i]))
			return false;
	return true;
}

bool run_survey(struct run *run, bool is_last)
{
	const struct subject *subject = run->subject;
	guint before = run_count_findings(run);
	bool clean;

	leftovers_judge_running(subject, run->session.facts);
	if (facts_first(run->session.facts, "full"))
		checked_note(subject->result, "it allocates too much for every leak to be seen");
	if (!run_settle(run, is_last, 0))
		return false;
	leftovers_judge_registered(subject, run->session.facts);
	clean = run_count_findings(run) == before;
	if ((is_last || !clean) && !checked_find(subject->result, BUG_LEFT_DRIVER))
		leaks_judge(subject, run->session.facts, 0, NULL);
	return clean;
}

bool run_release(struct run *run)
{
	return session_step(&run->session, STAGE_AFTERWARDS, "release");
}

bool run_unload(struct run *run)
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

bool run_use(struct run *run)
{
	struct session *session = &run->session;
	const char *how = run->reads_block ? "open" : "read";

	if (!session_step(session, STAGE_USE, "use", how))
		return false;
	/* The script has unloaded it. */
	if (facts_first(session->facts, "absent") &&
	    !(run_load_again(run) && session_step(session, STAGE_USE, "use", how)))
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
