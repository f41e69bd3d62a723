// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/step.h"

#include <string.h>

#include "scripts/lib/base/regex.h"
#include "scripts/lib/lab/plug.h"
#include "scripts/lib/staging/stage.h"

/* The host waits this much longer than the guest, which can tell where the module is stuck. */
#define GRACE_SECONDS 15

/* A script is given this many times as long as a step. */
#define SCRIPT_FACTOR 3

/* A step that loads and unloads repeatedly is given this many times as long as other steps. */
#define CYCLES_FACTOR 6

/* The watcher reports a positive result of init, so the kernel's report about that is not needed. */
#define JUDGED_REPORTS ((SPLAT_COMPLAINT & ~SPLAT_INIT_POSITIVE) | SPLAT_CRASH)

/* Matches the title of a crash at a user-space address that is too high to come from NULL. */
#define USER_ACCESS "(for|at virtual) address:? 0000(?!0{8})[0-9a-f]{12}|user.memory"
#define USER_ACCESS_FIX \
	"That address is in user space. Reach it only through copy_to_user(), copy_from_user(), put_user() or get_user(), never with memcpy() or *."

#define MAX_TITLE 300

static const struct {
	const char *when;
	enum bug crash;
	enum bug hang;
} phases[] = {
	[PHASE_DEPENDENCIES] = { .when = "in a module that it needs",
				 .crash = BUG_DEPENDENCY_FAILED,
				 .hang = BUG_DEPENDENCY_FAILED },
	[PHASE_INIT] = { .when = "in init", .crash = BUG_INIT_CRASHES, .hang = BUG_INIT_HANGS },
	[PHASE_SCRIPT] = { .when = "during the script",
			   .crash = BUG_USE_CRASHES,
			   .hang = BUG_USE_HANGS },
	[PHASE_USE] = { .when = "while loaded, as its files were opened and read",
			.crash = BUG_USE_CRASHES,
			.hang = BUG_USE_HANGS },
	[PHASE_TIMERS] = { .when = "while loaded, as its timers fired",
			   .crash = BUG_USE_CRASHES,
			   .hang = BUG_USE_HANGS },
	[PHASE_EXIT] = { .when = "in exit", .crash = BUG_EXIT_CRASHES, .hang = BUG_EXIT_HANGS },
	[PHASE_AFTER_UNLOAD] = { .when = "after the unload",
				 .crash = BUG_LATE_CRASH,
				 .hang = BUG_LATE_CRASH },
	[PHASE_RELOAD] = { .when = "when it was loaded again",
			   .crash = BUG_RELOAD_FAILS,
			   .hang = BUG_RELOAD_FAILS },
	[PHASE_CYCLES] = { .when = "under repeated and concurrent cycles",
			   .crash = BUG_CYCLES_FAIL,
			   .hang = BUG_CYCLES_FAIL },
	[PHASE_SHUTDOWN] = { .when = "at shutdown",
			     .crash = BUG_SHUTDOWN_CRASHES,
			     .hang = BUG_SHUTDOWN_HANGS },
};

static void forget_step(struct step_runner *runner)
{
	g_clear_pointer(&runner->facts, check_facts_free);
	g_clear_pointer(&runner->log, g_free);
}

void check_step_stop_guest(struct step_runner *runner)
{
	forget_step(runner);
	vm_result_clear(&runner->result);
	g_clear_pointer(&runner->vm, vm_stop);
}

enum bug check_bug_of_splat(const struct splat *splat)
{
	switch (splat->kind) {
	case SPLAT_WARNING:
		return BUG_WARNING;
	case SPLAT_SLEEPS_ATOMIC:
		return BUG_SLEEPS_ATOMIC;
	case SPLAT_LOCKING:
		return BUG_LOCKING;
	case SPLAT_CORRUPTION:
		return BUG_CORRUPTION;
	case SPLAT_SLAB_LEAK:
		return BUG_MEMORY_LEAK;
	default:
		return BUG_NONE;
	}
}

static char *title_of(const struct splat *splat)
{
	return g_strndup(splat->title, MIN(splat->title_length, MAX_TITLE));
}

static void add_backtrace(const struct tested_module *tested, struct diagnostic *finding,
			  const struct splat *splat)
{
	g_autoptr(GPtrArray) lines = finding->evidence.count ? NULL : klog_brief(splat);

	for (guint i = 0; lines && i < lines->len; i++)
		check_finding_add_frame(tested, finding, lines->pdata[i]);
}

/* If exit returns with a spinlock held, the kernel only notices when its module notifiers sleep. */
static bool exit_kept_lock(const struct tested_module *tested, const struct splat *splat)
{
	g_autoptr(GPtrArray) lines = klog_brief(splat);
	bool in_notifiers = false;

	/* Only the backtrace counts: above it, lockdep says where the module took the lock. */
	for (guint i = lines->len; i--;) {
		const char *line = lines->pdata[i];

		if (g_str_has_prefix(line, "Call "))
			return in_notifiers;
		if (check_place_is_in_module(tested, line))
			break;
		in_notifiers |= !!strstr(line, "notifier_call_chain+");
	}
	return false;
}

/* Adds the finding for a report after which the kernel may still be running. */
static void report_splat(const struct tested_module *tested, enum check_phase phase,
			 const struct splat *splat)
{
	bool kept_lock = phase == PHASE_EXIT && splat->kind == SPLAT_SLEEPS_ATOMIC &&
			 exit_kept_lock(tested, splat);
	enum bug bug = kept_lock ? BUG_LOCKING : check_bug_of_splat(splat);
	struct diagnostic *finding = check_result_find(tested->result, bug);
	g_autofree char *title = title_of(splat);

	if (!finding)
		finding = check_report(tested, bug, "%s: %s", phases[phase].when,
				       kept_lock ? "it returns with a spinlock held" : title);
	add_backtrace(tested, finding, splat);
}

/* Adds the finding for a guest that has crashed or stopped answering. @splat may be NULL. */
static void report_lost_guest(struct step_runner *runner, enum check_phase phase,
			      const struct splat *splat)
{
	const struct tested_module *tested = runner->tested;
	g_autofree char *title = splat ? title_of(splat) : NULL;
	enum vm_end end = runner->result.end;
	const char *when = phases[phase].when;
	struct diagnostic *finding;
	struct splat stall;

	if (end == VM_TIMEOUT && phase == PHASE_SCRIPT) {
		finding = check_report(tested, BUG_SCRIPT_FAILS,
				       "the script did not end within %u s",
				       SCRIPT_FACTOR * runner->timeout_s);
		check_finding_quote(finding, runner->result.out->str, 30);
	} else if (end == VM_TIMEOUT || end == VM_HANG) {
		if (splat_find(runner->log, SPLAT_STALL, &stall))
			splat = &stall;
		finding = check_report(tested, phases[phase].hang, "the kernel hangs %s", when);
	} else {
		finding = check_report(tested, phases[phase].crash, "the kernel crashes %s: %s",
				       when, title ?: vm_end_text(end));
		if (title && regex_matches(USER_ACCESS, title))
			diagnostic_set_fix(finding, USER_ACCESS_FIX);
	}
	if (splat)
		add_backtrace(tested, finding, splat);
	else
		check_finding_quote(finding, runner->log, 15);
}

static void report_hung_task(struct step_runner *runner, enum check_phase phase)
{
	struct diagnostic *finding = check_report(runner->tested, phases[phase].hang,
						  "it hangs %s, for more than %u s",
						  phases[phase].when, runner->timeout_s);

	facts_for_each(frame, runner->facts, "stuck")
		if (finding->evidence.count < MAX_STACK_LINES)
			check_finding_add_frame(runner->tested, finding, frame->fields[2]);
}

/* The kernel's own error paths may warn about an injected failure. That is not the module's bug. */
static bool is_expected(const struct step_runner *runner, enum check_phase phase,
			const struct splat *splat)
{
	g_autoptr(GPtrArray) lines = NULL;

	if (!runner->injecting || phase != PHASE_INIT || splat->kind != SPLAT_WARNING)
		return false;
	lines = klog_brief(splat);
	for (guint i = 0; i < MIN(lines->len, 2); i++)
		if (check_place_is_in_module(runner->tested, lines->pdata[i]))
			return false;
	return true;
}

/* The host's limit does not count time in which a busy host stalls the guest; the guest's does. */
static unsigned int time_limit(const struct step_runner *runner, enum check_phase phase)
{
	unsigned int steps = phase == PHASE_CYCLES ? CYCLES_FACTOR : 1;

	if (phase == PHASE_SCRIPT || !runner->timeout_s)
		return SCRIPT_FACTOR * runner->timeout_s;
	return runner->slowdown * steps * runner->timeout_s + GRACE_SECONDS;
}

static bool ran_out_of_time(const struct facts *facts)
{
	return check_facts_first(facts, "hung") || check_facts_first(facts, "blocked") ||
	       check_facts_first(facts, "overdue");
}

/* A timeout in the guest counts only if the host let the guest run for most of that time. */
static void account_time(struct step_runner *runner, gint64 real_us, gint64 usable_us)
{
	runner->real_us += real_us;
	runner->usable_us += usable_us;
	if (ran_out_of_time(runner->facts) && 4 * usable_us * runner->slowdown < 3 * real_us)
		runner->needed_slowdown = MIN(2 * real_us / (usable_us + 1) + 1, MAX_SLOWDOWN);
}

/* The console can lag behind and show reports of an earlier step, so prefer the log records. */
static char *log_of_step(const struct vm_result *result)
{
	if (result->end != VM_EXITED)
		return klog_plain(result->console->str);
	if (klog_is_flood(result->log->str))
		return klog_fullest(result->log->str, result->console->str);
	return klog_plain(result->log->str);
}

/* qemu/guest/lifecycle/lifecycle.h describes these settings. */
static GStrv step_environment(const struct step_runner *runner)
{
	const struct tested_module *tested = runner->tested;
	gint64 pace =
		CLAMP(100 * runner->real_us / (runner->usable_us + 1), 100, 100 * MAX_SLOWDOWN);
	g_auto(args) env = {};

	args_add_printf(&env, "MODULE=%s", tested->ko->name);
	args_add_printf(&env, "MODULE_FILE=" STAGE_DIR "/%s.ko", tested->ko->name);
	args_add_printf(&env, "MODULE_PARAMS=%s", tested->params ?: "");
	args_add_printf(&env, "MODULE_TIMEOUT=%u", runner->slowdown * runner->timeout_s);
	args_add_printf(&env, "MODULE_SLOWDOWN=%u", runner->slowdown);
	args_add_printf(&env, "MODULE_PACE=%d", (int)pace);
	return args_finish(&env);
}

static void execute(struct step_runner *runner, enum check_phase phase, const char *const *argv)
{
	g_auto(GStrv) env = step_environment(runner);
	struct vm_command command = {
		.argv = argv,
		.env = ARGV_OF(env),
		.cwd = STAGE_DIR,
		.timeout_s = time_limit(runner, phase),
		.collect_log = true,
		.on_request = lab_plug_request,
	};
	const struct vm_result *result = &runner->result;
	gint64 usable_start = vm_time_us(runner->vm);
	gint64 start = g_get_monotonic_time();

	forget_step(runner);
	vm_exec(runner->vm, &command, &runner->result);
	runner->facts = check_facts_parse(phase == PHASE_SCRIPT ? "" : result->out->str);
	account_time(runner, g_get_monotonic_time() - start, vm_time_us(runner->vm) - usable_start);
	runner->log = log_of_step(result);
	g_debug("%s %s: %s\n%s%s", runner->tested->ko->name, argv[1], vm_end_text(result->end),
		result->out->str, runner->log);
}

/* Returns false after anything worse than a warning, because later errors often follow from it. */
static bool judge_splats(struct step_runner *runner, enum check_phase phase)
{
	splat_for_each(splat, runner->log, JUDGED_REPORTS) {
		if (!check_bug_of_splat(&splat))
			break;
		if (phase == PHASE_DEPENDENCIES || is_expected(runner, phase, &splat))
			continue;
		report_splat(runner->tested, phase, &splat);
		if (splat.kind != SPLAT_WARNING)
			return false;
	}
	return true;
}

bool check_step_run(struct step_runner *runner, enum check_phase phase, const char *const *argv)
{
	const struct vm_result *result = &runner->result;
	struct splat crash;
	bool crashed;

	execute(runner, phase, argv);
	if (result->end == VM_KILLED)
		return vm_fail(runner->vm, result, &runner->error);
	if (!judge_splats(runner, phase))
		return false;
	crashed = splat_find(runner->log, SPLAT_CRASH, &crash);
	if (result->end == VM_POWEROFF && phase == PHASE_SHUTDOWN && !crashed)
		return true;
	if (result->end != VM_EXITED || crashed) {
		report_lost_guest(runner, phase, crashed ? &crash : NULL);
		return false;
	}
	if (check_facts_first(runner->facts, "hung")) {
		report_hung_task(runner, phase);
		return false;
	}
	if ((result->status || check_facts_first(runner->facts, "killed")) && phase != PHASE_SCRIPT)
		return fail(&runner->error, STATUS_FAILED,
			    "the check of %s could not go on %s:\n%s", runner->tested->ko->name,
			    phases[phase].when, result->err->str);
	return true;
}
