// SPDX-License-Identifier: GPL-2.0
/* Checks the verdicts that `modlab test` gives to misbehaving cases. runner.bats tests the rest. */
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/run.h"
#include "selftests/host/lib/testing.h"

#define DATA "selftests/host/data/suite"

/* Runs `modlab test` on the collection "trial". */
#define TRIAL(...) run_trial(ARGV(__VA_ARGS__))

static const struct process_result *run_trial(const char *const *arguments)
{
	g_autofree char *trial = fs_data_path(DATA "/trial");
	g_auto(args) words = {};

	args_add(&words, "test", "--collection", trial);
	args_add_all(&words, arguments);
	return modlab_run(words.words);
}

struct expectation {
	const char *name;
	enum case_status status;
	const char *reason; /* the reason must contain this text */
};

static struct results *saved_run(const struct process_result *run, int status)
{
	g_autoptr(GError) error = NULL;
	struct results *saved;

	assert_status(run, status);
	saved = results_load(scratch_file("saved", run->out->str), &error);
	g_assert_no_error(error);
	return saved;
}

static void check_cases(const struct results *saved, const struct expectation *expected,
			size_t count)
{
	g_assert_cmpuint(saved->cases->len, ==, count);
	for (size_t i = 0; i < count; i++) {
		const struct case_result *result = results_find(saved, expected[i].name);

		g_test_message("%s", expected[i].name);
		g_assert_nonnull(result);
		g_assert_cmpstr(status_infos[result->status].name, ==,
				status_infos[expected[i].status].name);
		if (expected[i].reason)
			assert_contains(result->reason, expected[i].reason);
	}
}

static const struct expectation good_cases[] = {
	{ "trial/good.loads_and_unloads", CASE_PASS, NULL },
	{ "trial/good.changes_a_setting", CASE_PASS, NULL },
	{ "trial/good.finds_the_setting_restored", CASE_PASS, NULL },
	{ "trial/good.taints_as_declared", CASE_PASS, NULL },
	{ "trial/good.never_meets_that_taint", CASE_PASS, NULL },
	{ "trial/good.needs_an_option", CASE_SKIP, "needs CONFIG_NO_SUCH_OPTION" },
	{ "trial/good.is_slow", CASE_SKIP, "needs --slow" },
	{ "trial/good.skips_itself", CASE_SKIP, "it has its reasons" },
	{ "trial/good.meets_a_known_bug", CASE_XFAIL, "one is not two" },
	{ "trial/good.leaves_a_module_to_a_known_bug", CASE_XFAIL, NULL },
	{ "trial/good.misses_a_known_bug", CASE_XPASS, "one is not one" },
};

static void test_good_cases(void)
{
	g_autoptr(results) saved = saved_run(TRIAL("--format", "json", "trial/good"), 0);

	check_cases(saved, good_cases, G_N_ELEMENTS(good_cases));
	assert_contains(results_find(saved, "trial/good.loads_and_unloads")->log, "Goodbye, world");
	g_assert_cmpstr(saved->kernel.name, ==, "distro");
	g_assert_cmpuint(strlen(saved->kernel.config_sha256), ==, 64);
}

static void test_cold_agrees(void)
{
	g_autoptr(results) saved = NULL;

	if (skip_slow())
		return;
	saved = saved_run(TRIAL("--cold", "--format", "ktap", "trial/good"), 0);
	check_cases(saved, good_cases, G_N_ELEMENTS(good_cases));
}

static void test_bad_cases(void)
{
	static const struct expectation expected[] = {
		{ "trial/bad.gets_the_wrong_errno", CASE_FAIL, "Expected -EBUSY" },
		{ "trial/bad.checks_nothing", CASE_ERROR, "checked nothing" },
		{ "trial/bad.exits_early", CASE_ERROR, "exited before its end" },
		{ "trial/bad.fails_and_then_skips", CASE_FAIL, NULL },
		{ "trial/bad.fails_in_a_child", CASE_FAIL, NULL },
		{ "trial/bad.lacks_its_fixture", CASE_ERROR, "no fixture absent" },
		{ "trial/bad.forges_a_result", CASE_FAIL, NULL },
		{ "trial/bad.comes_before_the_killer", CASE_PASS, NULL },
		{ "trial/bad.kills_its_supervisor", CASE_ERROR, "no verdict" },
		{ "trial/bad.hangs", CASE_TIMEOUT, "after 1 s" },
		{ "trial/bad.leaves_a_module", CASE_FAIL, "left modules loaded: hello" },
		{ "trial/bad.taints", CASE_FAIL, "tainted the kernel with U" },
		{ "trial/bad.meets_a_fixed_bug", CASE_FAIL, NULL },
		{ "trial/bad.finds_a_pristine_kernel", CASE_PASS, NULL },
	};
	g_autoptr(results) saved = saved_run(TRIAL("--format", "json", "trial/bad.*"), 1);

	check_cases(saved, expected, G_N_ELEMENTS(expected));
}

static void test_crashes(void)
{
	static const struct expectation expected[] = {
		{ "trial/crash.comes_before", CASE_PASS, NULL },
		{ "trial/crash.oopses", CASE_CRASH, "kernel BUG at" },
		{ "trial/crash.powers_off", CASE_CRASH, "powered off" },
		{ "trial/crash.warns", CASE_FAIL, "mischief was asked to warn" },
		{ "trial/crash.only_talks", CASE_PASS, NULL },
		{ "trial/crash.warns_beyond_what_it_declares", CASE_FAIL, "another matter" },
		{ "trial/crash.declares_what_is_only_said", CASE_FAIL, "another matter" },
		{ "trial/crash.warns_beside_a_known_bug", CASE_FAIL, "another matter" },
		{ "trial/crash.warns_before_its_crash", CASE_FAIL, "another matter" },
		{ "trial/crash.comes_after", CASE_PASS, NULL },
		{ "trial/crash.warns_as_declared", CASE_PASS, NULL },
		{ "trial/crash.crashes_as_declared", CASE_PASS, NULL },
		{ "trial/crash.does_not_crash_as_declared", CASE_FAIL, "did not crash" },
	};
	g_autofree char *mischief = fs_data_path(DATA "/mischief.c");
	g_autoptr(results) saved = NULL;

	if (skip_unless_full())
		return;
	saved = saved_run(TRIAL("-m", mischief, "--append", "loglevel=0", "--format", "json",
				"trial/crash"),
			  1);
	check_cases(saved, expected, G_N_ELEMENTS(expected));
	assert_contains(results_find(saved, "trial/crash.oopses")->log, "mischief_init");
}

static void test_busy_host(void)
{
	static const struct expectation expected[] = {
		{ "trial/busy.host_tells_the_lost_time", CASE_PASS, NULL },
		{ "trial/busy.lost_time_does_not_count", CASE_PASS, NULL },
	};
	g_autoptr(results) saved = saved_run(TRIAL("--format", "json", "trial/busy"), 0);

	check_cases(saved, expected, G_N_ELEMENTS(expected));
}

static void test_junit_is_well_formed(void)
{
	static const GMarkupParser parser;
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
	const struct process_result *run = TRIAL("--format", "junit", "*forges*", "*option");

	assert_status(run, 1);
	assert_contains(run->out->str, "tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"1\"");
	g_assert_true(g_markup_parse_context_parse(context, run->out->str, -1, NULL));
	g_assert_true(g_markup_parse_context_end_parse(context, NULL));
}

static void test_slow_case_by_name_repeated(void)
{
	g_autoptr(results) saved =
		saved_run(TRIAL("--repeat", "3", "--format", "json", "trial/good.is_slow"), 0);

	g_assert_cmpuint(results_find(saved, "trial/good.is_slow")->runs, ==, 3);
}

/* Runs a case that hangs for a second, and then a correct case. */
static struct results *run_with_failure_limit(unsigned int failure_limit_s)
{
	const struct arch *arch = arch_find(NULL, NULL);
	const struct options options = { .kernel = { .arch = arch, .jobs = 1 }, .timeout_s = -1 };
	g_autofree char *trial = fs_data_path(DATA "/trial");
	const struct catalog_request selection = {
		.arch = arch,
		.dirs = ARGV(trial),
		.globs = ARGV("*.hangs", "*.finds_a_pristine_kernel"),
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(catalog) catalog = suite_catalog_open(&selection, &error);
	g_autoptr(kernel) kernel = catalog ? kernel_open(&options.kernel, &error) : NULL;
	const struct suite_request request = {
		.catalog = catalog,
		.kernel = kernel,
		.options = &options,
		.failure_limit_s = failure_limit_s,
		.repeat = 1,
	};
	struct results *run = kernel ? suite_run(&request, &error) : NULL;

	g_assert_no_error(error);
	return run;
}

static void test_failure_limit(void)
{
	static const struct expectation cut_off[] = {
		{ "trial/bad.hangs", CASE_TIMEOUT, NULL },
		{ "trial/bad.finds_a_pristine_kernel", CASE_SKIP, "needs --keep-going" },
	};
	static const struct expectation whole[] = {
		{ "trial/bad.hangs", CASE_TIMEOUT, NULL },
		{ "trial/bad.finds_a_pristine_kernel", CASE_PASS, NULL },
	};
	g_autoptr(results) limited = run_with_failure_limit(1);
	g_autoptr(results) usual = run_with_failure_limit(DEFAULT_FAILURE_LIMIT_S);
	g_autoptr(results) unlimited = run_with_failure_limit(0);

	check_cases(limited, cut_off, G_N_ELEMENTS(cut_off));
	g_assert_cmpint(results_status(limited), ==, STATUS_FAILED);
	check_cases(usual, whole, G_N_ELEMENTS(whole));
	check_cases(unlimited, whole, G_N_ELEMENTS(whole));
}

static void test_shards_make_the_whole(void)
{
	const char *first =
		scratch_file("1.json",
			     TRIAL("--shard", "1/2", "--format", "json", "trial/good")->out->str);
	const char *second =
		scratch_file("2.json",
			     TRIAL("--shard", "2/2", "--format", "json", "trial/good")->out->str);
	g_autoptr(results)
		saved = saved_run(MODLAB("report", "--format", "json", second, first), 0);

	check_cases(saved, good_cases, G_N_ELEMENTS(good_cases));
	g_assert_cmpuint(results_find(saved, "trial/good.loads_and_unloads")->runs, ==, 1);
}

/* Returns the output of @script, run in a guest that has the folder "tree" at /opt/kselftest. */
static char *run_in_installed_tree(const char *script)
{
	const struct options options = { .kernel = { .arch = arch_find(NULL, NULL), .jobs = 1 } };
	const struct guest_request bare = { .without_demo = true };
	g_autoptr(GError) error = NULL;
	g_autoptr(kernel) kernel = kernel_open(&options.kernel, &error);
	g_autoptr(lab) lab = kernel ? lab_new(kernel, &options, &bare, &error) : NULL;
	g_autoptr(vm_handle) vm = lab ? lab_boot(lab, &error) : NULL;
	g_autoptr(fileset) files = fileset_new();
	char *out = NULL;

	g_assert_no_error(error);
	g_assert_true(fileset_add_tree(files, "/opt/kselftest", scratch_path("tree"), NULL));
	g_assert_true(vm_send(vm, files, NULL));
	if (!vm_shell(vm, script, &out, &error))
		g_assert_no_error(error);
	return out;
}

/* The stock runner passes timeout(1) an option that busybox lacks. */
#define STOCK_RUNNER "rm -rf /usr/bin/timeout /lib/modules; /opt/kselftest/run_kselftest.sh"

static void test_stock_runner(void)
{
	static const struct expectation expected[] = {
		{ "trial/good.loads_and_unloads", CASE_PASS, NULL },
		{ "trial/good.changes_a_setting", CASE_PASS, NULL },
		{ "trial/good.finds_the_setting_restored", CASE_PASS, NULL },
		{ "trial/good.taints_as_declared", CASE_SKIP, "cannot be undone" },
		{ "trial/good.never_meets_that_taint", CASE_PASS, NULL },
		{ "trial/good.needs_an_option", CASE_SKIP, "needs CONFIG_NO_SUCH_OPTION" },
		{ "trial/good.is_slow", CASE_SKIP, "slow" },
		{ "trial/good.skips_itself", CASE_SKIP, "it has its reasons" },
		{ "trial/good.meets_a_known_bug", CASE_SKIP, "throw-away guest" },
		{ "trial/good.leaves_a_module_to_a_known_bug", CASE_SKIP, "throw-away guest" },
		{ "trial/good.misses_a_known_bug", CASE_SKIP, "throw-away guest" },
	};
	g_autoptr(results) saved = NULL;
	g_autofree char *out = NULL;

	assert_status(TRIAL("--install", scratch_path("tree"), "trial/good"), 0);
	out = run_in_installed_tree(STOCK_RUNNER);
	assert_contains(out, "\nok 1 selftests: trial: good_test\n");
	saved = saved_run(MODLAB("report", "--format", "json", scratch_file("log", out)), 0);
	check_cases(saved, expected, G_N_ELEMENTS(expected));
}

static void test_stock_runner_on_another_kernel(void)
{
	g_autofree char *out = NULL;

	assert_status(TRIAL("--install", scratch_path("tree"), "trial/good"), 0);
	scratch_file("tree/fixtures/kernel.release", "1.0\n");
	out = run_in_installed_tree(STOCK_RUNNER);
	assert_contains(
		out,
		"loads_and_unloads # SKIP needs the kernel that its modules were built for, 1.0");
	assert_contains(out, "\nok 1 selftests: trial: good_test # SKIP\n");
}

static void test_own_collections_on_an_ordinary_system(void)
{
	g_autofree char *path = fs_data_path(DATA "/ordinary-system.sh");
	g_autofree char *script = fs_read_text(path, NULL);
	g_autoptr(results) saved = NULL;
	g_autofree char *out = NULL;

	if (skip_slow())
		return;
	assert_status(MODLAB("test", "--install", scratch_path("tree")), 0);
	out = run_in_installed_tree(script);
	saved = saved_run(MODLAB("report", "--format", "json", scratch_file("log", out)), 0);
	g_assert_cmpuint(results_tally(saved).of[CASE_PASS], >=, 220);
	assert_lacks(out, " Live 0x");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/runner/good-cases", test_good_cases);
	g_test_add_func("/runner/cold-agrees", test_cold_agrees);
	g_test_add_func("/runner/bad-cases", test_bad_cases);
	g_test_add_func("/runner/crashes", test_crashes);
	g_test_add_func("/runner/busy-host", test_busy_host);
	g_test_add_func("/runner/junit-is-well-formed", test_junit_is_well_formed);
	g_test_add_func("/runner/slow-case-by-name-repeated", test_slow_case_by_name_repeated);
	g_test_add_func("/runner/failure-limit", test_failure_limit);
	g_test_add_func("/runner/shards-make-the-whole", test_shards_make_the_whole);
	g_test_add_func("/runner/stock-runner", test_stock_runner);
	g_test_add_func("/runner/stock-runner-on-another-kernel",
			test_stock_runner_on_another_kernel);
	g_test_add_func("/runner/own-collections-on-an-ordinary-system",
			test_own_collections_on_an_ordinary_system);
	return g_test_run();
}
