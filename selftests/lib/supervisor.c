// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the cases that are named on the command line, or all of them, and prints TAP. A case's own
 * output is captured and quoted, so it cannot be mistaken for a result line.
 *
 * In a throw-away guest, the run ends after the first case that may have left the kernel dirty, and
 * the host runs the remaining cases in a fresh guest. On any other system, cases that could do harm
 * are skipped.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "selftests/lib/kernel_state.h"
#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/ordinary.h"
#include "selftests/lib/settings.h"
#include "selftests/lib/supervisor.h"
#include "selftests/lib/system.h"
#include "selftests/lib/watchdog.h"

/* Only this many bytes from the end of a case's output, and of its log, are quoted. */
#define QUOTE_LIMIT (128 << 10)

/* Flushing after every case would take a fifth of an emulated guest's time. */
#define FLUSH_INTERVAL_MS 250

#define CONSOLE_LEVEL "/proc/sys/kernel/printk"

extern const struct needs __start_case_needs[], __stop_case_needs[];

struct outcome {
	bool ok;
	bool dirties_kernel; /* the case may have left the kernel in a changed state */
	const char *directive;
};

static const struct outcome passed = { .ok = true };
static const struct outcome skipped = { .ok = true, .directive = "SKIP" };
static const struct outcome failed = { .dirties_kernel = true };
static const struct outcome timed_out = { .dirties_kernel = true, .directive = "TIMEOUT" };
static const struct outcome broken = { .dirties_kernel = true, .directive = "ERROR" };
static const struct outcome failed_as_known = { .ok = true, .directive = "XFAIL" };
static const struct outcome failed_as_known_and_dirty = { .ok = true,
							  .dirties_kernel = true,
							  .directive = "XFAIL" };
static const struct outcome passed_anyway = { .ok = true, .directive = "XPASS" };

struct verdict {
	const struct outcome *outcome;
	const char *reason;
};

struct supervisor {
	const struct harness *harness;
	bool in_guest;
	struct klog_cursor log;
	struct kernel_state before, after;
};

struct case_tally *case_tally;
static pid_t supervisor_pid;
static FILE *tap;

void case_begin(void)
{
	watchdog_watch_me();
	__fpurge(tap);
	fclose(tap);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	setvbuf(stdout, NULL, _IOLBF, 0);
}

void case_count_check(bool has_failed)
{
	__atomic_add_fetch(&case_tally->checks, 1, __ATOMIC_RELAXED);
	__atomic_add_fetch(&case_tally->failures, has_failed, __ATOMIC_RELAXED);
}

void case_broken(const char *template, ...)
{
	char reason[sizeof(case_tally->reason)];
	va_list args;

	va_start(args, template);
	vsnprintf(reason, sizeof(reason), template, args);
	va_end(args);

	if (getpid() == supervisor_pid) {
		fprintf(tap, "Bail out! %s\n", reason);
		fflush(tap);
	} else {
		memcpy(case_tally->reason, reason, sizeof(reason));
		case_tally->broken = true;
	}
	_exit(EXIT_FAILURE);
}

static const char *join_lists(const char *first, const char *second, void *data)
{
	return format("%s %s", first, second);
}

static struct needs find_case(const char *name)
{
	const struct needs *program = NULL, *own = NULL;
	struct needs needs;

	for (const struct needs *record = __start_case_needs; record < __stop_case_needs;
	     record++) {
		if (!record->name)
			program = record;
		else if (!strcmp(record->name, name))
			own = record;
	}
	if (!own)
		case_broken("there is no case %s", name);
	needs = *own;
	if (program)
		needs_inherit(&needs, program, join_lists, NULL);
	return needs;
}

static void quote(const char *prefix, const char *text, size_t size)
{
	const char *end = text + size;

	if (size > QUOTE_LIMIT)
		text = end - QUOTE_LIMIT;
	while (text < end) {
		const char *newline = memchr(text, '\n', end - text) ?: end;

		fprintf(tap, "# %s", prefix);
		fwrite(text, 1, newline - text, tap);
		fputc('\n', tap);
		text = newline + 1;
	}
}

/* Quotes and then empties the file that captures standard error. */
static void quote_output(void)
{
	off_t size = lseek(STDERR_FILENO, 0, SEEK_END);
	static char text[QUOTE_LIMIT];
	ssize_t count;

	count = pread(STDERR_FILENO, text, sizeof(text),
		      size > QUOTE_LIMIT ? size - QUOTE_LIMIT : 0);
	if (count < 0)
		case_broken("cannot read a case's output: %m");
	if (ftruncate(STDERR_FILENO, 0))
		case_broken("cannot discard a case's output: %m");
	quote(OUTPUT_PREFIX, text, count);
}

static const char *skip_reason(const struct supervisor *self, const struct needs *needs)
{
	const char *lack = self->in_guest ? NULL : ordinary_skip_reason(needs);

	/* The guest has the CPUs, but its kernel may not have started all of them. */
	if (!lack && needs->cpus > 1 && needs->cpus > sysconf(_SC_NPROCESSORS_ONLN))
		return format("needs %u CPUs", needs->cpus);
	return lack;
}

static unsigned int time_limit(const struct needs *needs)
{
	const char *override = getenv(ENV_TIMEOUT);

	return override ? strtoul(override, NULL, 10) : needs_timeout(needs, kernel_under_test());
}

/* Combines the harness's result with the facts that the harness does not track. */
static struct verdict judge_body(const struct needs *needs, enum harness_end end, bool killed)
{
	if (case_tally->broken)
		return (struct verdict){ &broken, case_tally->reason };
	if (end == HARNESS_FAILED && killed)
		return (struct verdict){ &timed_out,
					 format("no end after %u s", time_limit(needs)) };
	if (end == HARNESS_FAILED || case_tally->failures)
		return (struct verdict){ &failed, NULL };
	if (end == HARNESS_SKIPPED)
		return (struct verdict){ &skipped, case_tally->reason };
	if (!case_tally->returned)
		return (struct verdict){ &broken, "it exited before its end" };
	if (!case_tally->checks)
		return (struct verdict){ &broken, "it checked nothing" };
	return (struct verdict){ &passed, NULL };
}

/* Adjusts the verdict of a case that declares a known bug or an expected crash. */
static struct verdict judge_declared_failure(const struct needs *needs, struct verdict body)
{
	const char *bug = needs_known_bug(needs, kernel_under_test());

	if (body.outcome == &failed && bug && case_tally->failures)
		return (struct verdict){ &failed_as_known, bug };
	if (body.outcome == &passed && bug)
		return (struct verdict){ &passed_anyway, bug };
	if (body.outcome == &passed && needs->crashes && !needs->known_bug)
		return (struct verdict){ &failed, "the kernel did not crash" };
	return body;
}

static struct verdict judge_kernel_state(const struct supervisor *self, const struct needs *needs,
					 struct verdict verdict, const char *log)
{
	const char *harm = kernel_state_find_damage(needs, &self->before, &self->after, log);
	const char *leftovers = kernel_state_find_leftovers(needs, &self->before, &self->after);

	if (harm)
		return (struct verdict){ &failed, harm };
	if (!leftovers)
		return verdict;

	/* The check that met the known bug may have ended the case before it could unload. */
	if (verdict.outcome == &failed_as_known)
		return (struct verdict){ &failed_as_known_and_dirty, verdict.reason };
	return (struct verdict){ &failed, leftovers };
}

static struct verdict run_case(struct supervisor *self, const struct needs *needs)
{
	struct setting *settings = settings_save(needs->restores);
	struct kernel_state previous = self->before;
	struct verdict verdict;
	enum harness_end end;
	const char *log;
	long long ms;
	bool killed;

	/* Each opening of /dev/kmsg has its own rate limit. */
	file_write("/dev/kmsg", format("<3>" CASE_MARKER "%s\n", needs->name));
	klog_mark();
	*case_tally = (struct case_tally){};
	poll_limit_set(time_limit(needs));

	ms = watchdog_now_ms();
	watchdog_arm(time_limit(needs));
	end = self->harness->run(needs->name);
	killed = watchdog_disarm();
	ms = MAX(watchdog_now_ms() - ms, 0);
	verdict = judge_declared_failure(needs, judge_body(needs, end, killed));

	/* A failed case may still hold the lock that reading /proc/modules needs. */
	if (verdict.outcome->ok || !self->in_guest) {
		settings_restore(settings);
		kernel_state_read(&self->after);
	}

	/* The log includes late messages from the previous case, so no warning is missed. */
	log = klog_cursor_text(&self->log);
	if (verdict.outcome->ok)
		verdict = judge_kernel_state(self, needs, verdict, log);

	quote_output();
	quote(LOG_PREFIX, log, self->log.length);
	self->log.length = 0;
	fprintf(tap, "# " TIME_PREFIX "%lld\n", ms);

	if (!self->in_guest) {
		kernel_state_unload_leftovers(&self->before, &self->after);
		kernel_state_read(&self->after);
	}
	self->before = self->after;
	self->after = previous;
	return verdict;
}

static void print_verdict(size_t number, const char *name, struct verdict verdict)
{
	const char *directive = verdict.outcome->directive;

	fprintf(tap, "%s %zu %s", verdict.outcome->ok ? "ok" : "not ok", number, name);
	if (directive || verdict.reason)
		fputs(" #", tap);
	if (directive)
		fprintf(tap, " %s", directive);
	if (verdict.reason)
		fprintf(tap, " %.*s", (int)strcspn(verdict.reason, "\n"), verdict.reason);
	fputc('\n', tap);
}

/* Keeps standard output for TAP, discards the harness's output, and captures standard error. */
static void capture_output(void)
{
	int capture = open("/tmp", O_TMPFILE | O_RDWR | O_APPEND, 0600);
	int nowhere = open("/dev/null", O_WRONLY);
	static char buffer[1 << 16];

	if (capture < 0 || nowhere < 0)
		case_broken("cannot make a file in /tmp: %m");
	tap = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
	setvbuf(tap, buffer, _IOFBF, sizeof(buffer));
	dup2(nowhere, STDOUT_FILENO);
	dup2(capture, STDERR_FILENO);
	close(nowhere);
	close(capture);
}

/* The host needs the markers, and a crash's report, whatever loglevel= the user has asked for. */
static void raise_console_level(void)
{
	if (strtol(file_text(CONSOLE_LEVEL), NULL, 10) < 5)
		file_write(CONSOLE_LEVEL, "5");
}

/* Returns the exit status. */
static int run_cases(struct supervisor *self, const char *const *names, size_t count)
{
	bool any_failed = false, any_ran = false;
	long long flushed_ms = now_ms();

	fprintf(tap, "TAP version 13\n1..%zu\n", count);
	fflush(tap);
	if (!geteuid()) {
		klog_cursor_open(&self->log);
		kernel_state_read(&self->before);
	}

	for (size_t i = 0; i < count; i++) {
		struct needs needs = find_case(names[i]);
		struct verdict verdict = { &skipped, skip_reason(self, &needs) };

		if (!verdict.reason)
			verdict = run_case(self, &needs);
		print_verdict(i + 1, names[i], verdict);
		any_failed |= !verdict.outcome->ok;
		any_ran |= verdict.outcome != &skipped;
		if (self->in_guest && verdict.outcome->dirties_kernel)
			return any_failed ? EXIT_FAILURE : EXIT_XFAIL;
		if (now_ms() - flushed_ms >= FLUSH_INTERVAL_MS) {
			fflush(tap);
			flushed_ms = now_ms();
		}
	}
	if (any_failed)
		return EXIT_FAILURE;
	return any_ran ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}

int supervise(int argc, char **argv, const struct harness *harness)
{
	struct supervisor self = { .harness = harness, .in_guest = getenv(ENV_GUEST) };
	const char *all[__stop_case_needs - __start_case_needs];
	size_t count = 0;

	supervisor_pid = getpid();
	tap = stdout;
	for (const struct needs *record = __start_case_needs; record < __stop_case_needs;
	     record++) {
		if (record->name)
			all[count++] = record->name;
	}
	if (count != harness->test_count)
		case_broken("a test is not declared with CASE(), and would never run");

	case_tally = mmap(NULL, sizeof(*case_tally), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (case_tally == MAP_FAILED)
		case_broken("cannot map memory: %m");
	capture_output();
	watchdog_start(self.in_guest);

	if (self.in_guest)
		raise_console_level();

	/* Fill the cached description once, so that each case inherits it. */
	kernel_under_test();

	if (argc > 1)
		return run_cases(&self, (const char *const *)argv + 1, argc - 1);
	return run_cases(&self, all, count);
}
