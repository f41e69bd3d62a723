// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/run.h"

#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/klog/errnos.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/check/devices.h"
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/refusal.h"

/* How long the kernel is given, in turn, to finish what it frees late. */
static const char *const settling_ms[] = { "1", "150", "700" };

guint check_run_count_findings(const struct run *run)
{
	return run->subject->result->findings->len;
}

void check_run_not_exercised(struct run *run, char *why)
{
	g_free(run->subject->result->unexercised);
	run->subject->result->unexercised = why;
}

bool check_run_means_no_hardware(const struct run *run, gint64 number)
{
	return !run->life->script && check_devices_errno_means_absent(number);
}

bool check_run_stage_requested(struct run *run)
{
	GPtrArray *files = run->life->files;

	facts_for_each(request, run->session.facts, "request") {
		g_autoptr(built_modules) found =
			modbuild_find_in_kernel(run->subject->kernel, request->fields[0], NULL);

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
		check_run_not_exercised(
			run,
			g_strdup_printf("it needs the kernel's module %s, which fails here with %s",
					name, reason));
}

static bool dependencies_loaded(struct run *run)
{
	const struct fact *failure = facts_first(run->session.facts, "dependency");
	g_autofree char *reason = NULL;
	gint64 number;

	if (!failure || check_run_stage_requested(run))
		return !failure;
	number = check_fact_number(failure->fields[1]);
	reason = klog_errno_text(number);
	if (check_run_means_no_hardware(run, number))
		check_run_not_exercised(run,
					g_strdup_printf("it needs %s, which finds no hardware: %s",
							failure->fields[0], reason));
	else if (check_fact_number(failure->fields[2]))
		excuse_dependency(run, failure->fields[0], number);
	else
		check_finding_add_evidence(
			check_result_add(run->subject->result, BUG_DEPENDENCY_FAILED,
					 "it needs %s, which fails to load with %s",
					 failure->fields[0], reason),
			"%s", text_last_lines(run->session.log, 15));
	return false;
}

/* Returns whether the watcher sees enough for its findings to be true. */
static bool judge_hooks(struct run *run)
{
	facts_for_each(hook, run->session.facts, "unhooked") {
		gint64 number = check_fact_number(hook->fields[1]);
		g_autofree char *reason = number == EPROTOTYPE ?
						  g_strdup("its arguments have changed") :
					  number == ENOENT ? g_strdup("it is not there") :
							     klog_errno_text(number);
		g_autofree char *trouble =
			g_strdup_printf("check cannot follow %s() in Linux %s: %s", hook->fields[0],
					run->subject->kernel->release, reason);

		if (check_fact_number(hook->fields[2]))
			return fail(
				&run->session.error, STATUS_UNTESTABLE,
				"%s\nIts findings would be wrong. Use another kernel, or a newer modlab.",
				trouble);
		check_result_note(run->subject->result, trouble);
	}
	return true;
}

bool check_run_start(struct run *run, enum life_guest guest)
{
	struct session *session = &run->session;
	struct vm *vm;

	check_session_end(session);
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

	if (check_run_init_errno(run) < 0 && !check_result_find(result, BUG_INIT_POSITIVE))
		check_subject_blame(
			run->subject,
			check_result_add(result, BUG_INIT_POSITIVE,
					 "init returns %s, which the kernel takes for success",
					 init->fields[0]),
			init->fields[1]);
}

enum load check_run_load(struct run *run, enum stage stage, unsigned int fail_nth)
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
	number = result ? check_fact_number(result->fields[0]) : EINTR;
	if (!number) {
		judge_positive_init(run);
		return LOAD_DONE;
	}
	check_refusal_of_load(run->life, number, session->log);
	return LOAD_LOST;
}

gint64 check_run_init_errno(const struct run *run)
{
	const struct fact *init = facts_first(run->session.facts, "init");

	return init ? -CLAMP(check_fact_number(init->fields[0]), INT_MIN, INT_MAX) : 0;
}

void check_run_report_failed_init(struct run *run, enum bug bug, const char *which)
{
	const struct fact *init = facts_first(run->session.facts, "init");
	g_autofree char *reason = klog_errno_text(check_run_init_errno(run));
	struct finding *finding =
		check_result_add(run->subject->result, bug, "%s fails with %s", which, reason);

	if (check_run_init_errno(run) == EEXIST &&
	    kernel_has(run->subject->kernel, DIFFERENCE_INIT_EEXIST_IS_EBUSY))
		check_finding_add_evidence(
			finding,
			"this kernel passes that on as EBUSY, so insmod says \"Device or resource busy\"");
	check_finding_add_evidence(finding, "%s", text_last_lines(run->session.log, 15));
	if (init)
		check_subject_blame(run->subject, finding, init->fields[1]);
}

bool check_run_load_again(struct run *run)
{
	enum load outcome = check_run_load(run, STAGE_RELOAD, 0);

	if (outcome == LOAD_FAILED)
		check_run_report_failed_init(run, BUG_RELOAD_FAILS,
					     "after a clean unload, the next load");
	return outcome == LOAD_DONE;
}

bool check_run_is_suspicious(const struct run *run, bool leaks, unsigned int loads)
{
	struct subject trial = *run->subject;
	bool suspicious;

	trial.result = check_result_new("", NULL);
	trial.is_trial = true;
	check_leftovers_judge_registered(&trial, run->session.facts);
	if (leaks)
		check_leaks_judge(&trial, run->session.facts, loads, NULL);
	suspicious = trial.result->findings->len;
	check_result_free(trial.result);
	return suspicious;
}

bool check_run_settle(struct run *run, bool leaks, unsigned int loads)
{
	for (size_t i = 0;
	     i < G_N_ELEMENTS(settling_ms) && check_run_is_suspicious(run, leaks, loads); i++)
		if (!session_step(&run->session, STAGE_AFTERWARDS, "survey", settling_ms[i]))
			return false;
	return true;
}

bool check_run_survey(struct run *run, bool is_last)
{
	const struct subject *subject = run->subject;
	guint before = check_run_count_findings(run);
	bool clean;

	check_leftovers_judge_running(subject, run->session.facts);
	if (facts_first(run->session.facts, "full"))
		check_result_note(subject->result,
				  "it allocates too much for every leak to be seen");
	if (!check_run_settle(run, is_last, 0))
		return false;
	check_leftovers_judge_registered(subject, run->session.facts);
	clean = check_run_count_findings(run) == before;
	if ((is_last || !clean) && !check_result_find(subject->result, BUG_LEFT_DRIVER))
		check_leaks_judge(subject, run->session.facts, 0, NULL);
	return clean;
}

bool check_run_release(struct run *run)
{
	return session_step(&run->session, STAGE_AFTERWARDS, "release");
}

bool check_run_unload(struct run *run)
{
	struct session *session = &run->session;
	const struct fact *result;

	if (!session_step(session, STAGE_EXIT, "unload"))
		return false;
	if (facts_first(session->facts, "parked"))
		return true;
	result = facts_first(session->facts, "result");
	check_refusal_of_unload(run->subject, result ? check_fact_number(result->fields[0]) : EINTR,
				session->facts);
	return false;
}

bool check_run_use(struct run *run)
{
	struct session *session = &run->session;
	const char *how = run->reads_block ? "open" : "read";

	if (!session_step(session, STAGE_USE, "use", how))
		return false;
	/* The script has unloaded it. */
	if (facts_first(session->facts, "absent") &&
	    !(check_run_load_again(run) && session_step(session, STAGE_USE, "use", how)))
		return false;
	if (!facts_first(session->facts, "blocked"))
		return true;
	if (run->reads_block)
		check_result_add(
			run->subject->result, BUG_USE_HANGS,
			"opening or closing one of its files hangs, and cannot be interrupted");
	else
		check_result_note(run->subject->result,
				  "its files were not read, as a read blocks for good");
	run->must_restart = !run->reads_block;
	run->reads_block = true;
	return false;
}
