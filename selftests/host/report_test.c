// SPDX-License-Identifier: GPL-2.0
/* `modlab report` on saved runs. */
#include "selftests/host/lib/testing.h"

#define REPORT "\"$MODLAB\" report "

/* Written by the first release. It must stay readable, so never write it again. */
#define VERSION_1 "\"$TOP/selftests/host/data/suite/version-1.json\""

/* @cases is like "a=pass b=fail", and @more holds further members. */
static void save(const char *file, const char *more, const char *cases)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(GStrv) words = g_strsplit_set(cases, " =", -1);

	g_string_printf(text, "{%s \"cases\": [", more);
	for (char **word = words; *word; word += 2)
		g_string_append_printf(text, "%s{\"name\": \"c/p.%s\", \"status\": \"%s\"}",
				       word == words ? "" : ", ", word[0], word[1]);
	scratch_file(file, g_string_append(text, "]}")->str);
}

#define SHARD(k, n, id)                                 \
	"\"shard\": {\"index\": " #k ", \"count\": " #n \
	"}, \"kernel\": {\"name\": \"k\", \"id\": \"" id "\"},"

static void test_version_1(void)
{
	const struct process_result *run = shell_run(REPORT VERSION_1);

	assert_status(run, 1);
	assert_contains(run->out->str,
			"FAIL trial/bad.gets_the_wrong_errno (in 2 of 2 runs): Expected -EBUSY");
	assert_contains(run->out->str, "    a line of this case's log\n");
	assert_contains(run->out->str,
			"  rerun: modlab test --collection trial trial/bad.gets_the_wrong_errno\n");
	assert_contains(
		run->out->str,
		"\n5 passed, 2 failed, 3 skipped, 1 failed as known, 1 passed unexpectedly on distro (6.12.");

	assert_status(shell_run(REPORT "--format json " VERSION_1 " | cmp - " VERSION_1), 0);
}

static void test_as_people_save_it(void)
{
	assert_status(shell_run("{ printf '\\357\\273\\277\\n'; sed 's/$/\\r/' " VERSION_1
				"; } | gzip > edited\n"
				"cmp <(" REPORT "edited) <(" REPORT "<(cat " VERSION_1 "))"),
		      0);
}

static void test_comparison(void)
{
	const struct process_result *run;

	save("old", "",
	     "same=pass broke=pass mended=crash known=xfail bad=fail gone=pass idle=pass");
	save("new", "",
	     "same=pass broke=timeout mended=pass known=xpass bad=fail idle=skip born=pass");
	run = shell_run(REPORT "old new");
	assert_status(run, 1);
	g_assert_cmpstr(
		run->out->str, ==,
		"From old: 4 passed, 2 failed, 1 failed as known\n"
		"To new: 3 passed, 2 failed, 1 skipped, 1 passed unexpectedly\n"
		"  Regressed (1)\n    c/p.broke: pass -> timeout\n"
		"  Still failing (1)\n    c/p.bad: fail -> fail\n"
		"  Stopped running (2)\n    c/p.gone: pass -> absent\n    c/p.idle: pass -> skip\n"
		"  Fixed (2)\n    c/p.known: xfail -> xpass\n    c/p.mended: crash -> pass\n"
		"  Started running (1)\n    c/p.born: absent -> pass\n");
	assert_contains(shell_run(REPORT "old new --format json | tr -d ' \\n'")->out->str,
			"\"regressed\":[\"c/p.broke\"],\"still_failing\":[\"c/p.bad\"]");
	assert_status(shell_run(REPORT "new new"), 1);
	save("best", "", "broke=pass");
	assert_status(shell_run(REPORT "new best"), 0);
	assert_status(shell_run(REPORT "old new --format ktap"), 2);
}

static void test_only_a_pass_can_regress(void)
{
	const struct process_result *run;

	save("old", "", "idle=skip known=xfail fine=pass");
	save("new", "", "idle=fail known=crash fine=pass born=fail");
	run = shell_run(REPORT "old new");
	assert_status(run, 1);
	assert_lacks(run->out->str, "Regressed");
	assert_contains(run->out->str,
			"  Still failing (1)\n    c/p.known: xfail -> crash\n"
			"  Started running, and fails (2)\n"
			"    c/p.born: absent -> fail\n    c/p.idle: skip -> fail\n");
}

static void test_junit_failure_has_text_and_message(void)
{
	const struct process_result *run =
		MODLAB("report", "--format", "junit",
		       scratch_file("log", "1..3\nnot ok 1 a # why\nnot ok 2 b\n"
					   "# it printed this\nnot ok 3 c # why\n"));

	assert_status(run, 1);
	assert_contains(run->out->str, "message=\"why\" type=\"fail\">why</failure>");
	assert_contains(run->out->str, "message=\"fail\" type=\"fail\">fail</failure>");
	assert_contains(run->out->str, "message=\"why\" type=\"fail\">why\nit printed this\n");
}

static void test_nothing_run_is_no_pass(void)
{
	save("old", "", "a=pass");
	save("new", "", "a=skip");
	save("empty", "", "");
	assert_status(shell_run(REPORT "old new"), 125);
	assert_status(shell_run(REPORT "empty"), 125);
}

static void test_shards(void)
{
	const struct process_result *run;

	save("old1", SHARD(1, 2, "old"), "a=pass");
	save("old2", SHARD(2, 2, "old"), "b=pass");
	save("new1", SHARD(1, 2, "new"), "a=pass");
	save("new2", SHARD(2, 2, "new"), "b=fail");
	save("elsewhere2", SHARD(2, 2, "built elsewhere"), "b=pass");

	run = shell_run(REPORT "old1 elsewhere2");
	assert_status(run, 0);
	assert_contains(run->out->str, "2 passed, 0 failed on k\n");

	run = shell_run(REPORT "old1 new1 new2 old2");
	assert_status(run, 1);
	assert_contains(run->out->str, "c/p.b: pass -> fail");

	run = shell_run(REPORT "old1");
	assert_status(run, 1);
	assert_contains(run->out->str, "ERROR shards/2_of_2: its file is missing");

	/* A shard that is missing on both sides may still hide a regression. */
	assert_status(shell_run(REPORT "old1 new1"), 1);

	/* The order of the files must not put one kernel's shard into the other's run. */
	run = shell_run(REPORT "old1 new2 old2 new1");
	assert_status(run, 1);
	assert_contains(run->out->str, "c/p.b: pass -> fail");
}

static void test_text_stays_text(void)
{
	static const char *const formats[] = { "text", "ktap", "junit", "html" };

	scratch_file(
		"run",
		"{\"kernel\": {\"name\": \"<img>\"}, \"cases\": [{\"name\": \"<img>/\\\"><img>\", "
		"\"status\": \"fail\", \"reason\": \"\\\"><img>\\u001b\", \"log\": \"</pre><img>\\uffff\\u001b\"}]}");
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const struct process_result *run =
			MODLAB("report", "--format", formats[i], scratch_path("run"));
		bool is_markup = run->out->str[0] == '<';

		assert_status(run, 1);
		assert_lacks(run->out->str, "\033");
		assert_contains(run->out->str,
				is_markup ? "&lt;/pre&gt;&lt;img&gt;\xef\xbf\xbd" : "</pre><img>");
		if (is_markup)
			assert_lacks(run->out->str, "<img");
	}
}

static void test_bad_files(void)
{
	static const struct {
		const char *text;
		const char *message;
	} rows[] = {
		{ "", "holds no test results" },
		{ "3 passed, 0 failed\n", "holds no test results" },
		{ "{\"cases\": [{\"name\": \"a\"", "line 1" },
		{ "{\"modules\": []}", "has no \"cases\"" },
		{ "{\"format_version\": 2, \"cases\": []}", "version 2" },
		{ "{\"format_version\": \"2\", \"cases\": []}", "no whole number" },
		{ "{\"cases\": [7]}", "lacks its \"name\"" },
		{ "{\"cases\": [{\"name\": \"a\", \"status\": \"fine\"}]}",
		  "unknown status 'fine'" },
		{ "{\"shard\": {\"index\": 3, \"count\": 2}, \"cases\": []}", "not K of N" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		const struct process_result *run =
			MODLAB("report", scratch_file("the file", rows[i].text));

		assert_status(run, 2);
		assert_contains(run->err->str, "the file: ");
		assert_contains(run->err->str, rows[i].message);
	}
	assert_status(MODLAB("report"), 2);
	assert_status(MODLAB("report", scratch_path("absent")), 2);
	assert_status(MODLAB("report", scratch_dir()), 2);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/report/version-1", test_version_1);
	g_test_add_func("/report/as-people-save-it", test_as_people_save_it);
	g_test_add_func("/report/comparison", test_comparison);
	g_test_add_func("/report/only-a-pass-can-regress", test_only_a_pass_can_regress);
	g_test_add_func("/report/junit-failure-has-text-and-message",
			test_junit_failure_has_text_and_message);
	g_test_add_func("/report/nothing-run-is-no-pass", test_nothing_run_is_no_pass);
	g_test_add_func("/report/shards", test_shards);
	g_test_add_func("/report/text-stays-text", test_text_stays_text);
	g_test_add_func("/report/bad-files", test_bad_files);
	return g_test_run();
}
