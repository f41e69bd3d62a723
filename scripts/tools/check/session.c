// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/session.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/klog/log.h"
#include "scripts/lib/staging/stage.h"
#include "scripts/tools/check/complaint.h"

/* The guest's own limit comes first, since it can tell where the module is stuck. */
#define GRACE_SECONDS 15

/* A script is given this many times as long as a step. */
#define SCRIPT_FACTOR 3

/* The stress step is several loads and unloads in one. */
#define CYCLES_FACTOR 6

/* The watcher tells what init has returned, on every kernel. */
#define JUDGED_REPORTS ((SPLAT_COMPLAINT & ~SPLAT_INIT_POSITIVE) | SPLAT_CRASH)

/* The headline of a crash at an address in user space, above those that follow from NULL. */
#define USER_ACCESS "(for|at virtual) address:? 0000(?!0{8})[0-9a-f]{12}|user.memory"

static const struct {
	const char *when;
	enum bug crash;
	enum bug hang;
} stages[] = {
	[STAGE_DEPENDENCIES] = { .when = "in a module that it needs",
				 .crash = BUG_DEPENDENCY_FAILED,
				 .hang = BUG_DEPENDENCY_FAILED },
	[STAGE_INIT] = { .when = "in init", .crash = BUG_INIT_CRASHES, .hang = BUG_INIT_HANGS },
	[STAGE_SCRIPT] = { .when = "during the script",
			   .crash = BUG_USE_CRASHES,
			   .hang = BUG_USE_HANGS },
	[STAGE_USE] = { .when = "while loaded, as its files were opened and read",
			.crash = BUG_USE_CRASHES,
			.hang = BUG_USE_HANGS },
	[STAGE_IDLE] = { .when = "while loaded, as its timers fired",
			 .crash = BUG_USE_CRASHES,
			 .hang = BUG_USE_HANGS },
	[STAGE_EXIT] = { .when = "in exit", .crash = BUG_EXIT_CRASHES, .hang = BUG_EXIT_HANGS },
	[STAGE_AFTERWARDS] = { .when = "after the unload",
			       .crash = BUG_LATE_CRASH,
			       .hang = BUG_LATE_CRASH },
	[STAGE_RELOAD] = { .when = "when it was loaded again",
			   .crash = BUG_RELOAD_FAILS,
			   .hang = BUG_RELOAD_FAILS },
	[STAGE_CYCLES] = { .when = "under repeated and concurrent cycles",
			   .crash = BUG_CYCLES_FAIL,
			   .hang = BUG_CYCLES_FAIL },
	[STAGE_SHUTDOWN] = { .when = "at shutdown",
			     .crash = BUG_SHUTDOWN_CRASHES,
			     .hang = BUG_SHUTDOWN_HANGS },
};

static void forget_step(struct session *session)
{
	g_clear_pointer(&session->facts, check_facts_free);
	g_clear_pointer(&session->log, g_free);
}

void check_session_end(struct session *session)
{
	forget_step(session);
	vm_result_clear(&session->result);
	g_clear_pointer(&session->vm, vm_stop);
}

static void add_report(const struct subject *subject, struct finding *finding,
		       const struct complaint *report)
{
	if (finding->evidence->len)
		return;
	for (guint i = 0; i < report->lines->len; i++)
		check_subject_add_frame(subject, finding, report->lines->pdata[i]);
}

/* The loader does not check for that, but goes on to the module notifiers, which sleep. */
static bool exit_kept_lock(const struct subject *subject, const struct complaint *report)
{
	bool in_notifiers = false;

	/* Only the backtrace counts: above it, lockdep says where the module took the lock. */
	for (guint i = report->lines->len; i--;) {
		const char *line = report->lines->pdata[i];

		if (g_str_has_prefix(line, "Call "))
			return in_notifiers;
		if (check_subject_has_place(subject, line))
			break;
		in_notifiers |= !!strstr(line, "notifier_call_chain+");
	}
	return false;
}

/* The kernel complains, but need not have stopped. */
static void judge_complaint(struct session *session, enum stage stage,
			    const struct complaint *report)
{
	const struct subject *subject = session->subject;
	bool kept_lock = stage == STAGE_EXIT && report->bug == BUG_SLEEPS_ATOMIC &&
			 exit_kept_lock(subject, report);
	enum bug bug = kept_lock ? BUG_LOCKING : report->bug;
	struct finding *finding = check_result_find(subject->result, bug);

	if (!finding)
		finding = check_result_add(subject->result, bug, "%s: %s", stages[stage].when,
					   kept_lock ? "it returns with a spinlock held" :
						       report->headline);
	add_report(subject, finding, report);
}

static void judge_loss(struct session *session, enum stage stage, const struct complaint *report)
{
	const struct subject *subject = session->subject;
	enum vm_end end = session->result.end;
	const char *when = stages[stage].when;
	g_autoptr(complaint) stall = check_complaint_find(session->log, SPLAT_STALL);
	struct finding *finding;

	if (end == VM_TIMEOUT && stage == STAGE_SCRIPT) {
		finding = check_result_add(subject->result, BUG_SCRIPT_FAILS,
					   "the script did not end within %u s",
					   SCRIPT_FACTOR * session->timeout_s);
		check_finding_add_evidence(finding, "%s",
					   text_last_lines(session->result.out->str, 30));
	} else if (end == VM_TIMEOUT || end == VM_HANG) {
		report = stall ?: report;
		finding = check_result_add(subject->result, stages[stage].hang,
					   "the kernel hangs %s", when);
	} else {
		finding = check_result_add(subject->result, stages[stage].crash,
					   "the kernel crashes %s: %s", when,
					   report ? report->headline : vm_end_text(end));
		if (report && g_regex_match_simple(USER_ACCESS, report->headline, G_REGEX_RAW, 0))
			check_finding_set_fix(
				finding,
				"That address is in user space. Reach it only through copy_to_user(), copy_from_user(), put_user() or get_user(), never with memcpy() or *.");
	}
	if (report)
		add_report(subject, finding, report);
	else
		check_finding_add_evidence(finding, "%s", text_last_lines(session->log, 15));
}

static void judge_hang(struct session *session, enum stage stage)
{
	struct finding *finding = check_result_add(session->subject->result, stages[stage].hang,
						   "it hangs %s, for more than %u s",
						   stages[stage].when, session->timeout_s);

	facts_for_each(frame, session->facts, "stuck")
		if (finding->evidence->len < 2000)
			check_subject_add_frame(session->subject, finding, frame->fields[2]);
}

/* The kernel's own error paths warn when they are made to run, which is not the module's doing. */
static bool is_expected(const struct session *session, enum stage stage,
			const struct complaint *report)
{
	if (!session->injecting || stage != STAGE_INIT || report->bug != BUG_WARNING)
		return false;
	for (guint i = 0; i < MIN(report->lines->len, 2); i++)
		if (check_subject_has_place(session->subject, report->lines->pdata[i]))
			return false;
	return true;
}

/* The host's clock stands still while the guest is kept waiting, but the guest's own does not. */
static unsigned int time_limit(const struct session *session, enum stage stage)
{
	unsigned int steps = stage == STAGE_CYCLES ? CYCLES_FACTOR : 1;

	if (stage == STAGE_SCRIPT || !session->timeout_s)
		return SCRIPT_FACTOR * session->timeout_s;
	return session->slowdown * steps * session->timeout_s + GRACE_SECONDS;
}

static bool ran_out_of_time(const struct facts *facts)
{
	return facts_first(facts, "hung") || facts_first(facts, "blocked") ||
	       facts_first(facts, "overdue");
}

/* A step that has run out of time in the guest must have had most of that time to run in. */
static void account_time(struct session *session, gint64 real_us, gint64 usable_us)
{
	session->real_us += real_us;
	session->usable_us += usable_us;
	if (ran_out_of_time(session->facts) && 4 * usable_us * session->slowdown < 3 * real_us)
		session->needed_slowdown = MIN(2 * real_us / (usable_us + 1) + 1, MAX_SLOWDOWN);
}

/* The time that the steps have taken, in percent of what an idle host would have needed. */
static gint64 pace_so_far(const struct session *session)
{
	return CLAMP(100 * session->real_us / (session->usable_us + 1), 100, 100 * MAX_SLOWDOWN);
}

/* The console can lag, and then has the reports of an earlier step, so it is the last resort. */
static char *log_of_step(const struct vm_result *result)
{
	if (result->end != VM_EXITED)
		return klog_plain(result->console->str);
	if (klog_is_flood(result->log->str))
		return klog_fullest(result->log->str, result->console->str);
	return klog_plain(result->log->str);
}

static void execute(struct session *session, enum stage stage, const char *const *argv)
{
	const struct subject *subject = session->subject;
	g_autofree char *name = g_strconcat("MODULE=", subject->ko->name, NULL);
	g_autofree char *file =
		g_strdup_printf("MODULE_FILE=" STAGE_DIR "/%s.ko", subject->ko->name);
	g_autofree char *params = g_strconcat("MODULE_PARAMS=", subject->params, NULL);
	g_autofree char *timeout =
		g_strdup_printf("MODULE_TIMEOUT=%u", session->slowdown * session->timeout_s);
	g_autofree char *slowdown = g_strdup_printf("MODULE_SLOWDOWN=%u", session->slowdown);
	g_autofree char *pace = g_strdup_printf("MODULE_PACE=%d", (int)pace_so_far(session));
	struct vm_command command = {
		.argv = argv,
		.env = ARGV(name, file, params, timeout, slowdown, pace),
		.cwd = STAGE_DIR,
		.timeout_s = time_limit(session, stage),
		.collect_log = true,
		.on_request = session->on_request,
	};
	const struct vm_result *result = &session->result;
	gint64 usable_start = vm_time_us(session->vm);
	gint64 start = g_get_monotonic_time();

	forget_step(session);
	vm_exec(session->vm, &command, &session->result);
	session->facts = check_facts_parse(stage == STAGE_SCRIPT ? "" : result->out->str);
	account_time(session, g_get_monotonic_time() - start,
		     vm_time_us(session->vm) - usable_start);
	session->log = log_of_step(result);
	g_debug("%s %s: %s\n%s%s", subject->ko->name, argv[1], vm_end_text(result->end),
		result->out->str, session->log);
}

/* Returns false after anything worse than a warning: what else goes wrong tends to follow from it. */
static bool judge_complaints(struct session *session, enum stage stage)
{
	splat_for_each(splat, session->log, JUDGED_REPORTS) {
		g_autoptr(complaint) report = check_complaint_new(&splat);

		if (!report->bug)
			break;
		if (stage == STAGE_DEPENDENCIES || is_expected(session, stage, report))
			continue;
		judge_complaint(session, stage, report);
		if (report->bug != BUG_WARNING)
			return false;
	}
	return true;
}

bool check_session_run(struct session *session, enum stage stage, const char *const *argv)
{
	const struct vm_result *result = &session->result;
	g_autoptr(complaint) report = NULL;

	execute(session, stage, argv);
	if (result->end == VM_KILLED)
		return vm_fail(session->vm, result, &session->error);
	if (!judge_complaints(session, stage))
		return false;
	report = check_complaint_find(session->log, SPLAT_CRASH);
	if (result->end == VM_POWEROFF && stage == STAGE_SHUTDOWN && !report)
		return true;
	if (result->end != VM_EXITED || report) {
		judge_loss(session, stage, report);
		return false;
	}
	if (facts_first(session->facts, "hung")) {
		judge_hang(session, stage);
		return false;
	}
	if ((result->status || facts_first(session->facts, "killed")) && stage != STAGE_SCRIPT)
		return fail(&session->error, STATUS_FAILED, "checking %s broke down %s:\n%s",
			    session->subject->ko->name, stages[stage].when, result->err->str);
	return true;
}
