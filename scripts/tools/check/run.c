// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/run.h"

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/klog/errnos.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/check/devices.h"
#include "scripts/tools/check/leftovers.h"
#include "scripts/tools/check/refusal.h"

/* As a number of loads, this value turns the search for leaks off. */
#define IGNORE_LEAKS UINT_MAX

/* The kernel frees some things late. It is given these times, one after another, to do so. */
static const char *const settling_ms[] = { "1", "150", "700" };

bool check_run_actions(struct check_run *run, check_action *const *actions)
{
	for (; *actions; actions++)
		if (!(*actions)(run))
			return false;
	return true;
}

bool check_run_means_no_hardware(const struct check_run *run, gint64 number)
{
	return !run->plan->script && check_devices_errno_means_absent(number);
}

bool check_run_stage_requested(struct check_run *run)
{
	struct args *files = run->plan->files;

	facts_for_each(request, run->runner.facts, "request") {
		g_autoptr(built_modules) found =
			modbuild_find_in_kernel(run->tested->kernel, request->fields[0], NULL);

		for (guint i = 0; found && i < found->files->len; i++) {
			if (g_strv_contains(files->words, found->files->pdata[i]))
				continue;
			args_add(files, found->files->pdata[i]);
			run->must_restart = true;
		}
	}
	return run->must_restart;
}

/* If one of the kernel's own modules does not load, the module that needs it is not to blame. */
static void excuse_dependency(struct check_run *run, const char *name, gint64 number)
{
	g_autofree char *reason = klog_errno_text(number);

	if (run->plan->script || number == ENOEXEC || number == EBADMSG || number == EKEYREJECTED ||
	    number == ENOMEM)
		fail(&run->runner.error, STATUS_UNTESTABLE,
		     "the kernel's own module %s, which %s needs, fails to load with %s:\n%s", name,
		     run->tested->ko->name, reason, text_last_lines(run->runner.log, 5));
	else
		check_not_exercised(run->tested,
				    "it needs the kernel's module %s, which fails here with %s",
				    name, reason);
}

static bool judge_dependencies(struct check_run *run)
{
	const struct fact *failure = check_facts_first(run->runner.facts, "dependency");
	g_autofree char *reason = NULL;
	gint64 number;

	if (!failure || check_run_stage_requested(run))
		return !failure;
	number = check_fact_number(failure->fields[1]);
	reason = klog_errno_text(number);
	if (check_run_means_no_hardware(run, number))
		check_not_exercised(run->tested, "it needs %s, which finds no hardware: %s",
				    failure->fields[0], reason);
	else if (check_fact_number(failure->fields[2]))
		excuse_dependency(run, failure->fields[0], number);
	else
		check_finding_quote(check_report(run->tested, BUG_DEPENDENCY_FAILED,
						 "it needs %s, which fails to load with %s",
						 failure->fields[0], reason),
				    run->runner.log, 15);
	return false;
}

/* Returns false if the watcher lacks a hook without which the findings would be wrong. */
static bool judge_hooks(struct check_run *run)
{
	facts_for_each(hook, run->runner.facts, "unhooked") {
		gint64 number = check_fact_number(hook->fields[1]);
		g_autofree char *reason =
			number == EPROTOTYPE ? g_strdup("its arguments have changed") :
			number == ENOENT     ? g_strdup("the kernel does not have it") :
					       klog_errno_text(number);
		g_autofree char *trouble =
			g_strdup_printf("check cannot follow %s() in Linux %s: %s", hook->fields[0],
					run->tested->kernel->release, reason);

		if (check_fact_number(hook->fields[2]))
			return fail(
				&run->runner.error, STATUS_UNTESTABLE,
				"%s\nThe findings would be wrong. Use another kernel, or a newer modlab.",
				trouble);
		check_result_note(run->tested->result, trouble);
	}
	return true;
}

static bool send_firmware(struct check_run *run, GError **error)
{
	g_autofree char *demo_firmware = fs_data_path("modules/demo/firmware");
	g_autoptr(fileset) firmware = fileset_new();

	if (!fileset_add_tree(firmware, "/lib/firmware", demo_firmware, error))
		return false;
	if (!check_submission_add_firmware(run->plan->submission, firmware, error))
		return false;
	return vm_send(run->runner.vm, firmware, error);
}

bool check_run_start(struct check_run *run, enum check_guest_kind kind)
{
	struct step_runner *runner = &run->runner;

	check_step_stop_guest(runner);
	lab_free(run->lab);
	run->lab =
		check_guests_lab(run->plan->guests, kind, run->plan->files->words, &runner->error);
	runner->vm = run->lab ? lab_boot(run->lab, &runner->error) : NULL;
	if (!runner->vm || !send_firmware(run, &runner->error))
		return false;
	if (!check_step(runner, PHASE_DEPENDENCIES, "prepare"))
		return false;
	return check_run_sequence(run, judge_hooks, judge_dependencies);
}

/* The kernel loads a module whose init returns a positive value, and newer ones log no backtrace. */
static void judge_positive_init(struct check_run *run)
{
	const struct fact *init = check_facts_first(run->runner.facts, "init");

	if (check_run_init_errno(run) < 0 &&
	    !check_result_find(run->tested->result, BUG_INIT_POSITIVE))
		check_report_at(run->tested, init->fields[1], BUG_INIT_POSITIVE,
				"init returns %s, which the kernel takes for success",
				init->fields[0]);
}

/* Returns the errno of the system call in the last step. */
static gint64 step_errno(const struct check_run *run)
{
	const struct fact *result = check_facts_first(run->runner.facts, "result");

	return result ? check_fact_number(result->fields[0]) : EINTR;
}

enum load_outcome check_run_load(struct check_run *run, enum check_phase phase,
				 unsigned int fail_nth)
{
	struct step_runner *runner = &run->runner;
	g_autofree char *argument = g_strdup_printf("%u", fail_nth);

	if (!check_step(runner, phase, "load", argument))
		return LOAD_ABORTED;
	if (check_facts_first(runner->facts, "parked"))
		return LOAD_INIT_FAILED;
	if (!step_errno(run)) {
		judge_positive_init(run);
		return LOAD_SUCCEEDED;
	}
	check_report_refused_load(run->tested, run->plan->files->words,
				  run->plan->guests->options.append, step_errno(run), runner->log);
	return LOAD_ABORTED;
}

gint64 check_run_init_errno(const struct check_run *run)
{
	const struct fact *init = check_facts_first(run->runner.facts, "init");

	return init ? -CLAMP(check_fact_number(init->fields[0]), INT_MIN, INT_MAX) : 0;
}

void check_run_report_failed_init(struct check_run *run, enum bug bug, const char *what)
{
	const struct fact *init = check_facts_first(run->runner.facts, "init");
	g_autofree char *reason = klog_errno_text(check_run_init_errno(run));
	struct diagnostic *finding =
		check_report(run->tested, bug, "%s fails with %s", what, reason);

	if (check_run_init_errno(run) == EEXIST &&
	    kernel_has(run->tested->kernel, DIFFERENCE_INIT_EEXIST_IS_EBUSY))
		check_finding_add_evidence(
			finding,
			"this kernel passes that on as EBUSY, so insmod says \"Device or resource busy\"");
	check_finding_quote(finding, run->runner.log, 15);
	if (init)
		check_finding_locate(run->tested, finding, init->fields[1]);
}

bool check_run_load_again(struct check_run *run)
{
	enum load_outcome outcome = check_run_load(run, PHASE_RELOAD, 0);

	if (outcome == LOAD_INIT_FAILED)
		check_run_report_failed_init(run, BUG_RELOAD_FAILS,
					     "after a clean unload, the next load");
	return outcome == LOAD_SUCCEEDED;
}

bool check_run_is_suspicious(const struct check_run *run, unsigned int loads)
{
	struct tested_module trial = *run->tested;
	bool suspicious;

	trial.result = check_result_new("", NULL);
	trial.skip_locations = true;
	check_leftovers_judge_registered(&trial, run->runner.facts);
	if (loads != IGNORE_LEAKS)
		check_leaks_judge(&trial, run->runner.facts, loads, NULL);
	suspicious = trial.result->findings->len;
	check_result_free(trial.result);
	return suspicious;
}

bool check_run_settle(struct check_run *run, unsigned int loads)
{
	for (size_t i = 0; i < G_N_ELEMENTS(settling_ms) && check_run_is_suspicious(run, loads);
	     i++)
		if (!check_step(&run->runner, PHASE_AFTER_UNLOAD, "survey", settling_ms[i]))
			return false;
	return true;
}

static bool survey(struct check_run *run, bool with_leaks)
{
	const struct tested_module *tested = run->tested;
	guint before = tested->result->findings->len;
	bool clean;

	check_leftovers_judge_running(tested, run->runner.facts);
	if (check_facts_first(run->runner.facts, "full"))
		check_result_note(
			tested->result,
			"the module makes too many allocations, so some leaks may be missed");
	if (!check_run_settle(run, with_leaks ? 0 : IGNORE_LEAKS))
		return false;
	check_leftovers_judge_registered(tested, run->runner.facts);
	clean = tested->result->findings->len == before;
	if ((with_leaks || !clean) && !check_result_find(tested->result, BUG_LEFT_DRIVER))
		check_leaks_judge(tested, run->runner.facts, 0, NULL);
	return clean;
}

bool check_run_survey(struct check_run *run)
{
	return survey(run, false);
}

bool check_run_survey_with_leaks(struct check_run *run)
{
	return survey(run, true);
}

bool check_run_release(struct check_run *run)
{
	return check_step(&run->runner, PHASE_AFTER_UNLOAD, "release");
}

bool check_run_unload(struct check_run *run)
{
	if (!check_step(&run->runner, PHASE_EXIT, "unload"))
		return false;
	if (check_facts_first(run->runner.facts, "parked"))
		return true;
	check_report_refused_unload(run->tested, step_errno(run), run->runner.facts);
	return false;
}

static bool open_files(struct check_run *run)
{
	return check_step(&run->runner, PHASE_USE, "use", run->reads_block ? "open" : "read");
}

bool check_run_use(struct check_run *run)
{
	if (!open_files(run))
		return false;
	/* The user's script may have unloaded the module. */
	if (check_facts_first(run->runner.facts, "absent") &&
	    !check_run_sequence(run, check_run_load_again, open_files))
		return false;
	if (!check_facts_first(run->runner.facts, "blocked"))
		return true;
	if (run->reads_block)
		check_report(
			run->tested, BUG_USE_HANGS,
			"opening or closing one of its files hangs, and cannot be interrupted");
	else
		check_result_note(
			run->tested->result,
			"its files were not read, because a read blocks and cannot be interrupted");
	run->must_restart = !run->reads_block;
	run->reads_block = true;
	return false;
}
