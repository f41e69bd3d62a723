// SPDX-License-Identifier: GPL-2.0
/* `modlab test` in real guests, on cases that misbehave in every way it has to notice. */
#include "scripts/lib/lab/lab.h"
#include "scripts/lib/report/results.h"
#include "scripts/tools/suite/run.h"
#include "selftests/host/lib/testing.h"

#define DATA "\"$TOP/selftests/host/data/suite\""
#define TRIAL "\"$MODLAB\" test --collection " DATA "/trial "

struct expectation {
	const char *name;
	enum case_status status;
	const char *reason; /* a piece of it */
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
	g_autoptr(results) saved = saved_run(shell_run(TRIAL "--format json trial/good"), 0);

	check_cases(saved, good_cases, G_N_ELEMENTS(good_cases));
	assert_contains(results_find(saved, "trial/good.loads_and_unloads")->log, "Goodbye, world");
	g_assert_cmpstr(saved->kernel.name, ==, "distro");
	g_assert_cmpuint(strlen(saved->kernel.config_sha256), ==, 64);
}

static void test_cold_agrees(void)
{
	g_autoptr(results) saved = saved_run(shell_run(TRIAL "--cold --format ktap trial/good"), 0);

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
	g_autoptr(results) saved = saved_run(shell_run(TRIAL "--format json 'trial/bad.*'"), 1);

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
	g_autoptr(results) saved =
		saved_run(shell_run(TRIAL
				    "-m " DATA
				    "/mischief.c --append loglevel=0 --format json trial/crash"),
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
	g_autoptr(results) saved = saved_run(shell_run(TRIAL "--format json trial/busy"), 0);

	check_cases(saved, expected, G_N_ELEMENTS(expected));
}

/* This is what a host that is out of memory does to QEMU. */
static void test_guest_killed_by_the_host(void)
{
	const struct process_result *run =
		shell_run(TRIAL "'*.loads_and_unloads' >/dev/null || exit\n" TRIAL
				"--timeout 0 trial/bad.hangs & modlab=$!\n"
				"until qemu=$(pgrep -P $modlab qemu-system); do sleep 0.1; done\n"
				"sleep 2; kill -KILL $qemu; wait $modlab");

	assert_status(run, 125);
	assert_lacks(run->out->str, "CRASH");
}

static void test_failure_tells_all(void)
{
	const struct process_result *run = shell_run(
		"cp -r " DATA "/trial 'my tests, too' && PATH=.:$PATH && ln -s \"$MODLAB\" modlab\n"
		"modlab test --collection 'my tests, too' '*wrong_errno' '*forges*' '*unloads' > out\n"
		"eval \"$(sed -n 's/^  rerun: //p' out | tail -1)\" > again\n"
		"status=$?; cat out; tail -1 again >&2; exit $status");

	assert_status(run, 1);
	assert_contains(run->out->str,
			"Expected -EBUSY from module_unload(\"absent\"), seen -ENOENT");
	assert_contains(run->out->str, "  kernel log:\n    a line of this case's log\n");
	assert_lacks(run->out->str, "Hello, world");
	assert_lacks(run->out->str, "\033");
	assert_contains(run->out->str, "\n1 passed, 2 failed on distro");
	assert_contains(run->err->str, "0 passed, 1 failed on distro");
}

static void test_junit_is_well_formed(void)
{
	static const GMarkupParser parser;
	g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
	const struct process_result *run = shell_run(TRIAL "--format junit '*forges*' '*option'");

	assert_status(run, 1);
	assert_contains(run->out->str, "tests=\"2\" failures=\"1\" errors=\"0\" skipped=\"1\"");
	g_assert_true(g_markup_parse_context_parse(context, run->out->str, -1, NULL));
	g_assert_true(g_markup_parse_context_end_parse(context, NULL));
}

static void test_undeclared_test(void)
{
	const struct process_result *run = shell_run("\"$MODLAB\" test --collection " DATA "/bare");

	assert_status(run, 1);
	assert_contains(run->out->str, "not declared with CASE()");
}

static void test_all_skipped(void)
{
	assert_status(shell_run(TRIAL "'*.needs_an_option' '*.skips_itself' '*.is_slo?'"), 125);
}

#define RACE "\"$MODLAB\" test -v loader/concurrency.one_of_many_loads_wins "

static void test_race_needs_its_processors(void)
{
	const struct process_result *run = shell_run(RACE "--append maxcpus=1");

	assert_status(run, 125);
	assert_contains(run->out->str, "needs 2 CPUs");
}

static void test_debug_kernel_races(void)
{
	assert_status(shell_run(RACE "--profile debug"), 0);
}

static void test_other_framework(const void *kernel)
{
	g_autofree char *script =
		g_strconcat("source=$(\"$MODLAB\" kernel path source --kernel ", kernel,
			    ") &&\n"
			    "make -s -C \"$TOP/selftests/demo\" OUTPUT=\"$PWD\" USERCFLAGS=-Werror "
			    "KSELFTEST=\"$source/tools/testing/selftests\" && test -x params_test",
			    NULL);

	assert_status(shell_run(script), 0);
}

static void test_slow_case_by_name_repeated(void)
{
	g_autoptr(results) saved =
		saved_run(shell_run(TRIAL "--repeat 3 --format json trial/good.is_slow"), 0);

	g_assert_cmpuint(results_find(saved, "trial/good.is_slow")->runs, ==, 3);
}

/* A case that hangs for a second, and an innocent one after it. */
static struct results *run_with_patience(unsigned int patience_s)
{
	const struct arch *arch = arch_find(NULL, NULL);
	const struct options options = { .kernel = { .arch = arch, .jobs = 1 }, .timeout_s = -1 };
	g_autofree char *trial = fs_data_path("selftests/host/data/suite/trial");
	const struct catalog_request selection = {
		.arch = arch,
		.dirs = ARGV(trial),
		.globs = ARGV("*.hangs", "*.finds_a_pristine_kernel"),
	};
	g_autoptr(GError) error = NULL;
	g_autoptr(catalog) catalog = suite_catalog_open(&selection, &error);
	g_autoptr(kernel) kernel = catalog ? kernel_open(&options.kernel, &error) : NULL;
	const struct run_request request = {
		.catalog = catalog,
		.kernel = kernel,
		.options = &options,
		.patience_s = patience_s,
		.repeat = 1,
	};
	struct results *run = kernel ? suite_run(&request, &error) : NULL;

	g_assert_no_error(error);
	return run;
}

static void test_patience(void)
{
	static const struct expectation cut_off[] = {
		{ "trial/bad.hangs", CASE_TIMEOUT, NULL },
		{ "trial/bad.finds_a_pristine_kernel", CASE_SKIP, "needs --keep-going" },
	};
	static const struct expectation whole[] = {
		{ "trial/bad.hangs", CASE_TIMEOUT, NULL },
		{ "trial/bad.finds_a_pristine_kernel", CASE_PASS, NULL },
	};
	g_autoptr(results) impatient = run_with_patience(1);
	g_autoptr(results) usual = run_with_patience(USUAL_PATIENCE_S);
	g_autoptr(results) endless = run_with_patience(0);

	check_cases(impatient, cut_off, G_N_ELEMENTS(cut_off));
	g_assert_cmpint(results_status(impatient), ==, STATUS_FAILED);
	check_cases(usual, whole, G_N_ELEMENTS(whole));
	check_cases(endless, whole, G_N_ELEMENTS(whole));
}

static void test_shards_make_the_whole(void)
{
	g_autoptr(results) saved =
		saved_run(shell_run("for k in 1 2; do " TRIAL
				    "--shard $k/2 --format json trial/good > $k.json; done\n"
				    "\"$MODLAB\" report --format json 2.json 1.json"),
			  0);

	check_cases(saved, good_cases, G_N_ELEMENTS(good_cases));
	g_assert_cmpuint(results_find(saved, "trial/good.loads_and_unloads")->runs, ==, 1);
}

static void test_list_needs_no_kernel(void)
{
	const struct process_result *run = shell_run(TRIAL "--kernel /absent --list '*unloads'");

	assert_status(run, 0);
	g_assert_cmpstr(
		run->out->str, ==,
		"trial/good.loads_and_unloads  config=\"MODULES MODULE_UNLOAD\" sets=\"demo\"\n");
}

static void test_bad_usage(void)
{
	static const struct {
		const char *script;
		const char *message;
	} rows[] = {
		{ TRIAL "trial/good 'trial/godo.*'", "The nearest is 'trial/good.*'" },
		{ TRIAL "'trail/*'", "The nearest is 'trial/*'" },
		{ TRIAL "''", "no case matches" },
		{ TRIAL "--shard 3/2", "K from 1 to N" },
		{ TRIAL "--shard 0/2", "K from 1 to N" },
		{ TRIAL "--shard 1/2 '*unloads'", "cannot fill 2 shards" },
		{ TRIAL "--repeat 0", "--repeat takes" },
		{ TRIAL "--lcov x", "needs --profile coverage" },
		{ TRIAL "--list --format junit", "text or json" },
		{ TRIAL "--collection absent", "takes a folder" },
		{ "touch mine; " TRIAL "--install .", "holds other files" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		const struct process_result *run = shell_run(rows[i].script);

		assert_status(run, 2);
		assert_contains(run->err->str, rows[i].message);
	}
}

static void test_build_error(void)
{
	const struct process_result *run;

	scratch_file("broken/typo_test.c", "#error a typo\n");
	run = MODLAB("test", "--collection", scratch_path("broken"));
	assert_status(run, 125);
	assert_contains(run->err->str, "typo_test.c:1:2: error: #error a typo");
}

static void test_misread_needs_are_refused(void)
{
	const struct process_result *run;

	scratch_file("misread/one_test.c", "#include \"selftests/lib/case.h\"\n"
					   "CASE(a, .since = \"v6.12\") {}\nCASES_MAIN\n");
	run = MODLAB("test", "--list", "--collection", scratch_path("misread"));
	assert_status(run, 2);
	assert_contains(run->err->str, "misread/one.a: .since = \"v6.12\" is not");

	scratch_file("misread/one_test.c",
		     "#include \"selftests/lib/case.h\"\n"
		     "CASE(a, .config = \"A\", .config = \"B\") {}\nCASES_MAIN\n");
	run = MODLAB("test", "--list", "--collection", scratch_path("misread"));
	assert_status(run, 125);
	assert_contains(run->err->str, "override-init");
}

static void test_edits_are_followed(void)
{
	const struct process_result *run = shell_run(
		"set -e; mkdir edited; list() { \"$MODLAB\" test --collection edited --list | xargs; }\n"
		"write() { echo '#include \"selftests/lib/case.h\"'; printf 'CASE(%s) {}\\n' \"$@\"; echo CASES_MAIN; }\n"
		"write a b$$ > edited/one_test.c; list\n"
		"write c$$ > edited/one_test.c; list");

	assert_status(run, 0);
	g_assert_true(
		g_regex_match_simple("^edited/one.a edited/one.b[0-9]+\nedited/one.c[0-9]+\n$",
				     run->out->str, 0, 0));
}

/* A compiler that is killed along with make leaves a file that looks up to date. */
static void test_killed_build(void)
{
	const struct process_result *run;

	scratch_file("killed/Makefile", "include ../lib/collection.mk\n"
					"ifdef DIE\n"
					"$(OUTPUT)/one_test.o: CC = echo half >$@; kill -KILL 0;\n"
					"endif\n");
	run = shell_run(
		"printf '#include \"selftests/lib/case.h\"\\nCASE(a%s) {}\\nCASES_MAIN\\n' $$$RANDOM >killed/one_test.c\n"
		"DIE=1 setsid --wait \"$MODLAB\" test --collection killed --list && exit 1\n"
		"\"$MODLAB\" test --collection killed --list");
	assert_status(run, 0);
	assert_contains(run->out->str, "killed/one.a");
}

static void test_kernel_that_does_not_boot(void)
{
	const struct process_result *run = shell_run(TRIAL "--append rdinit=/absent trial/good");

	assert_status(run, 125);
	assert_contains(run->err->str, "Kernel panic");
	g_assert_cmpstr(run->out->str, ==, "");
}

/* Returns the output of @script, run in a guest that has the folder "tree" at /opt/kselftest. */
static char *run_in_installed_tree(const char *script)
{
	const struct options options = { .kernel = { .arch = arch_find(NULL, NULL), .jobs = 1 } };
	const struct guest_request bare = { .without_demo = true };
	g_autoptr(GError) error = NULL;
	g_autoptr(kernel) kernel = kernel_open(&options.kernel, &error);
	g_autoptr(lab) lab = kernel ? lab_new(kernel, &options, &bare, &error) : NULL;
	g_autoptr(vm) vm = lab ? lab_boot(lab, &error) : NULL;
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
	const struct process_result *install =
		shell_run(TRIAL "--install tree trial/good && " TRIAL
				"--install tree trial/good && cd tree &&\n"
				"cat kselftest-list.txt trial/config trial/settings");
	g_autoptr(results) saved = NULL;
	g_autofree char *out = NULL;

	assert_status(install, 0);
	assert_contains(install->out->str,
			"trial:good_test\nCONFIG_MODULES=y\nCONFIG_MODULE_UNLOAD=y\n");
	assert_contains(install->out->str, "\ntimeout=");

	out = run_in_installed_tree(STOCK_RUNNER);
	assert_contains(out, "\nok 1 selftests: trial: good_test\n");
	saved = saved_run(MODLAB("report", "--format", "json", scratch_file("log", out)), 0);
	check_cases(saved, expected, G_N_ELEMENTS(expected));
}

static void test_stock_runner_on_another_kernel(void)
{
	g_autofree char *out = NULL;

	assert_status(
		shell_run(TRIAL
			  "--install tree trial/good && echo 1.0 > tree/fixtures/kernel.release"),
		0);
	out = run_in_installed_tree(STOCK_RUNNER);
	assert_contains(
		out,
		"loads_and_unloads # SKIP needs the kernel that its modules were built for, 1.0");
	assert_contains(out, "\nok 1 selftests: trial: good_test # SKIP\n");
}

/* A read-only root stands for a system whose files must not be touched. */
static void test_own_collections_on_an_ordinary_system(void)
{
	g_autoptr(results) saved = NULL;
	g_autofree char *out = NULL;

	assert_status(MODLAB("test", "--install", scratch_path("tree")), 0);
	out = run_in_installed_tree(
		"for dir in /lib /etc /root; do mount --bind $dir $dir; done\n"
		"rm -rf /usr/bin/timeout /lib/modules\n"
		"for dir in /lib /etc /root; do mount -o remount,bind,ro $dir; done\n"
		"/opt/kselftest/run_kselftest.sh; cat /proc/modules");
	saved = saved_run(MODLAB("report", "--format", "json", scratch_file("log", out)), 0);
	g_assert_cmpuint(results_tally(saved).of[CASE_PASS], >=, 220);
	assert_lacks(out, " Live 0x");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/runner/good-cases", test_good_cases);
	g_test_add_func("/runner/bad-cases", test_bad_cases);
	g_test_add_func("/runner/crashes", test_crashes);
	g_test_add_func("/runner/busy-host", test_busy_host);
	g_test_add_func("/runner/failure-tells-all", test_failure_tells_all);
	g_test_add_func("/runner/junit-is-well-formed", test_junit_is_well_formed);
	g_test_add_func("/runner/undeclared-test", test_undeclared_test);
	g_test_add_func("/runner/all-skipped", test_all_skipped);
	g_test_add_func("/runner/race-needs-its-processors", test_race_needs_its_processors);
	g_test_add_func("/runner/slow-case-by-name-repeated", test_slow_case_by_name_repeated);
	g_test_add_func("/runner/patience", test_patience);
	g_test_add_func("/runner/shards-make-the-whole", test_shards_make_the_whole);
	g_test_add_func("/runner/list-needs-no-kernel", test_list_needs_no_kernel);
	g_test_add_func("/runner/bad-usage", test_bad_usage);
	g_test_add_func("/runner/build-error", test_build_error);
	g_test_add_func("/runner/misread-needs-are-refused", test_misread_needs_are_refused);
	g_test_add_func("/runner/edits-are-followed", test_edits_are_followed);
	g_test_add_func("/runner/killed-build", test_killed_build);
	g_test_add_func("/runner/kernel-that-does-not-boot", test_kernel_that_does_not_boot);
	g_test_add_func("/runner/stock-runner", test_stock_runner);
	g_test_add_func("/runner/stock-runner-on-another-kernel",
			test_stock_runner_on_another_kernel);
	if (g_test_slow()) {
		g_test_add_func("/runner/guest-killed-by-the-host", test_guest_killed_by_the_host);
		g_test_add_func("/runner/cold-agrees", test_cold_agrees);
		g_test_add_func("/runner/debug-kernel-races", test_debug_kernel_races);
		g_test_add_data_func("/runner/older-framework", "lab:6.1", test_other_framework);
		g_test_add_data_func("/runner/newer-framework", "lab:latest", test_other_framework);
		g_test_add_func("/runner/own-collections-on-an-ordinary-system",
				test_own_collections_on_an_ordinary_system);
	}
	return g_test_run();
}
