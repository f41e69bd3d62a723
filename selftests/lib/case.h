/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines test cases on top of kselftest_harness.h. Each case declares its needs (see needs.h).
 *
 * Only one C file of a test program may include this header. For example:
 *
 *	PROGRAM_NEEDS(.sets = "demo");
 *
 *	CASE(unloads, .config = "MODULE_UNLOAD")
 *	{
 *		ASSERT_RET(0, module_load("hello", ""));
 *		EXPECT_STREQ("live", module_attr("hello", "initstate"));
 *		ASSERT_RET(0, module_unload("hello"));
 *	}
 *
 *	CASES_MAIN
 *
 * In demo/hello_test.c, this defines the case demo/hello.unloads. A case fails if it checks
 * nothing, or if it leaves behind a module, a taint or a kernel warning that it did not declare.
 */
#ifndef MODLAB_SELFTESTS_CASE_H
#define MODLAB_SELFTESTS_CASE_H

#include <limits.h>
#include <signal.h>

#include "kselftest_harness.h"

#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/module.h"
#include "selftests/lib/supervisor.h"
#include "selftests/lib/system.h"

/* Since Linux 6.9, which added XFAIL_ADD(), the harness keeps an exit code instead of two flags. */
#ifdef XFAIL_ADD
#define harness_fail(test) ((test)->exit_code = KSFT_FAIL)
#define harness_passed(test) ((test)->exit_code == KSFT_PASS)
#define harness_skipped(test) ((test)->exit_code == KSFT_SKIP)
#else
#define harness_fail(test) ((test)->passed = 0)
#define harness_passed(test) ((test)->passed)
#define harness_skipped(test) ((test)->skip)
#endif

/* The explicit alignment stops the compiler from padding between records. */
#define __NEEDS_RECORD(variable)           \
	static const struct needs variable \
		__attribute__((used, section(NEEDS_SECTION), aligned(__alignof__(struct needs))))

/* Declares the needs that all cases of this program have. */
#define PROGRAM_NEEDS(...) __NEEDS_RECORD(program_needs) = { __VA_ARGS__ }

/*
 * Defines a case. The arguments after its name initialise its struct needs. A helper function that
 * makes checks must take the parameter _metadata, as it must with the plain harness.
 */
#define CASE(case_name, ...)                                                        \
	__NEEDS_RECORD(needs_of_##case_name) = { .name = #case_name, __VA_ARGS__ }; \
	static void body_of_##case_name(struct __test_metadata *_metadata);         \
	TEST(case_##case_name)                                                      \
	{                                                                           \
		case_begin();                                                       \
		body_of_##case_name(_metadata);                                     \
		case_tally->returned = true;                                        \
	}                                                                           \
	static void body_of_##case_name(struct __test_metadata *_metadata)

/* Counts a check. If it failed, runs the optional block, and then ends the case if @fatal. */
#define __HANDLE(fatal, failed)                            \
	for (case_count_check(failed); _metadata->trigger; \
	     _metadata->trigger = __bail(fatal, _metadata))

/*
 * Every check of the harness ends with this macro. The harness's own version loses a failure that
 * is followed by SKIP() or that happens in a child process.
 */
#undef OPTIONAL_HANDLER
#define OPTIONAL_HANDLER(fatal) __HANDLE(fatal, _metadata->trigger)

#define __EVALUATE(declarations, holds, ...)     \
	({                                       \
		declarations;                    \
		if (!(holds)) {                  \
			__TH_LOG(__VA_ARGS__);   \
			harness_fail(_metadata); \
			_metadata->trigger = 1;  \
		}                                \
		_metadata->trigger;              \
	})

#define __CHECK(fatal, ...) __HANDLE(fatal, __EVALUATE(__VA_ARGS__))

#define __CHECK_RET(fatal, expected, call, call_text)                                       \
	__CHECK(fatal, const long __want = (expected);                                      \
		const long __got = (call), __want == __got, "Expected %s from %s, seen %s", \
		result_name(__want), call_text, result_name(__got))

#define __CHECK_HAS(fatal, wanted, piece, text)                                            \
	__CHECK(fatal, const char *__piece = (piece);                                      \
		const char *__text = (text),                                               \
		!file_failed(__text) && !!strstr(__text, __piece) == (wanted),             \
		"Expected %s'%s' in %s, seen '%s'", (wanted) ? "" : "no ", __piece, #text, \
		__text ?: "<NULL>")

#define __CHECK_LOG(fatal, wanted, ...)                                                          \
	__CHECK(fatal, const char *__piece = format(__VA_ARGS__), klog_has(__piece) == (wanted), \
		"Expected %s'%s' in the kernel log", (wanted) ? "" : "no ", __piece)

#define __PIECES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Like the harness's own checks, each check below accepts a block that runs on failure. */

/* Checks the result of @call, which is 0 or a negative errno. A failure prints errno names. */
#define ASSERT_RET(expected, call) __CHECK_RET(1, expected, call, #call)
#define EXPECT_RET(expected, call) __CHECK_RET(0, expected, call, #call)

/* Checks whether @text contains @piece. All three fail if file_failed(@text) is true. */
#define ASSERT_HAS(piece, text) __CHECK_HAS(1, true, piece, text)
#define EXPECT_HAS(piece, text) __CHECK_HAS(0, true, piece, text)
#define EXPECT_LACKS(piece, text) __CHECK_HAS(0, false, piece, text)

/* Checks whether a text was logged since the last klog_mark(). Pass the text as for printf(). */
#define ASSERT_LOG(...) __CHECK_LOG(1, true, __VA_ARGS__)
#define EXPECT_LOG(...) __CHECK_LOG(0, true, __VA_ARGS__)
#define EXPECT_NO_LOG(...) __CHECK_LOG(0, false, __VA_ARGS__)

/* Checks that the log has the strings in this order. Other messages may come between them. */
#define EXPECT_LOG_ORDER(...)                                                                   \
	__CHECK(0, const char *__piece = text_out_of_order(klog_text(), __PIECES(__VA_ARGS__)), \
		!__piece, "Expected '%s' next in the kernel log", __piece)

/* Polls until @condition is true, and ends the case if that takes longer than poll_limit_ms(). */
#define ASSERT_EVENTUALLY(condition)                                                  \
	__CHECK(1, , EVENTUALLY(condition), "Expected %s within %lld ms", #condition, \
		poll_limit_ms())

/*
 * The watchdog enforces the time limit, so the harness gets a limit that is never reached. Some
 * versions of the harness multiply the limit by 1000, and no version takes 0 to mean "no limit".
 */
#define HARNESS_NO_TIMEOUT (INT_MAX / 1000)

static enum harness_end harness_run(const char *name)
{
	static struct __test_results *results;
	struct __fixture_variant_metadata no_variant = { .name = "" };
	struct __test_metadata *test = _fixture_global.tests;

	if (!results)
		results = mmap(NULL, sizeof(*results), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	while (strcmp(test->name + strlen("case_"), name))
		test = test->next;

	test->results = results;
	test->timeout = HARNESS_NO_TIMEOUT;
	test->pid = 0;
	__run_test(&_fixture_global, &no_variant, test);

	/* Kill the case's child processes. The harness does so only after a time-out. */
	if (test->pid > 0)
		kill(-test->pid, SIGKILL);

	if (!harness_skipped(test))
		return harness_passed(test) ? HARNESS_PASSED : HARNESS_FAILED;

	snprintf(case_tally->reason, sizeof(case_tally->reason), "%.255s", results->reason);
	return HARNESS_SKIPPED;
}

static int cases_main(int argc, char **argv)
{
	struct harness harness = { .run = harness_run };

	for (const struct __fixture_metadata *f = __fixture_list; f; f = f->next)
		for (const struct __test_metadata *test = f->tests; test; test = test->next)
			harness.test_count++;

	/* supervise() replaces the harness's main loop, which would otherwise be unused. */
	(void)test_harness_run;
	return supervise(argc, argv, &harness);
}

#define CASES_MAIN                            \
	int main(int argc, char **argv)       \
	{                                     \
		exit(cases_main(argc, argv)); \
	}

#endif
