// SPDX-License-Identifier: GPL-2.0
/* Tests the TAP parser, and the verdicts drawn from a guest's output, on fixed and random input. */
#include "scripts/lib/report/tap.h"
#include "scripts/tools/suite/batch.h"
#include "scripts/tools/suite/needs_check.h"
#include "selftests/host/lib/testing.h"

#define SEED 20240229
#define ROUNDS 300

static const char *const pieces[] = {
	"ok 1 a",
	"not ok 2 b",
	"\n",
	"\r\n",
	"# ",
	"  ",
	"1..2",
	"1..0",
	"#",
	" # SKIP",
	" # XFAIL",
	"skip",
	"Bail out!",
	"TAP version 13",
	"\xff",
	"\033[2J",
	"<&\">",
	"kernel: ",
	"| ",
	"ms: ",
	"99999999999999999999",
	"KTAP version 1",
	"selftests: x: y_test",
};

static char *random_text(GRand *rand, int most)
{
	GString *text = g_string_new(NULL);

	for (int count = g_rand_int_range(rand, 0, most); count; count--)
		g_string_append(text, pieces[g_rand_int_range(rand, 0, G_N_ELEMENTS(pieces))]);
	return g_string_free(text, FALSE);
}

/* Every text of each case is made of pieces that look like TAP. */
static struct results *random_results(GRand *rand)
{
	struct results *made = results_new();

	made->kernel.name = random_text(rand, 4);

	for (int count = g_rand_int_range(rand, 1, 12); count; count--) {
		g_autofree char *name =
			g_strdup_printf("c%d/p.case%d", g_rand_int_range(rand, 0, 3), count);
		g_autofree char *reason = random_text(rand, 4);
		struct case_result *result =
			case_result_new(name, g_rand_int_range(rand, 0, CASE_STATUS_COUNT), reason);

		result->output = random_text(rand, 12);
		result->log = random_text(rand, 12);
		results_add(made, result);
	}
	results_sort(made);
	return made;
}

static char *ktap_of(const struct results *made)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	results_print_ktap(stream, made);
	fclose(stream);
	return text;
}

static struct results *flattened(const char *text, size_t size)
{
	g_autoptr(tap_block) block = tap_parse(text, size);
	struct results *read = results_new();

	tap_flatten(block, read);
	return read;
}

static void assert_same_verdicts(const struct results *made, const struct results *read)
{
	g_assert_cmpuint(read->cases->len, ==, made->cases->len);
	for (guint i = 0; i < made->cases->len; i++) {
		const struct case_result *result = made->cases->pdata[i];

		g_assert_nonnull(results_find(read, result->name));
		g_assert_cmpint(results_find(read, result->name)->status, ==, result->status);
	}
}

static void test_round_trips(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(results) made = random_results(rand);
		g_autofree char *ktap = ktap_of(made);
		g_autoptr(results) from_ktap = flattened(ktap, strlen(ktap));
		g_autoptr(json_t) json = results_to_json(made);
		g_autoptr(results) from_json = NULL;

		g_assert_cmpint(json_dump_file(json, scratch_path("saved"), 0), ==, 0);
		from_json = results_load(scratch_path("saved"), NULL);
		assert_same_verdicts(made, from_ktap);
		assert_same_verdicts(made, from_json);
	}
}

static void test_log_prefixes(void)
{
	static const char *const prefixes[] = {
		"[    1.000000] ",
		"[12345.678901][   T12] ",
		"<6>[    1.000000] ",
		"[Tue Jan  5 21:28:38 2027] ",
		"kern  :info  : [    1.000000] ",
		"2027-01-05T21:28:38,123456+00:00 ",
		"6,512,1000000,-;",
		"Jan 05 21:28:38 box kernel: ",
		"Jan  5 21:28:38 box kernel: [    1.000000] ",
		"2027-01-05T21:28:38+0000 box run_kselftest.sh[77]: ",
		"[    1.000000] box kernel: ",
		"2027-01-05T21:28:38.1234567Z [    1.000000] ",
		"\033[32m[    1.000000] \033[0m",
	};
	g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);

	for (size_t round = 0; round < G_N_ELEMENTS(prefixes) * 10; round++) {
		const char *prefix = prefixes[round % G_N_ELEMENTS(prefixes)];
		g_autoptr(results) made = random_results(rand);
		g_autofree char *ktap = ktap_of(made);
		g_autofree char *line_start = g_strconcat("\n", prefix, NULL);
		g_autoptr(GString) log = g_string_new("a line from before\n");
		g_autoptr(GError) error = NULL;
		g_autoptr(results) read = NULL;

		g_string_replace(g_string_append(log, ktap), "\n", line_start, 0);
		read = results_load(scratch_file("log", log->str), &error);
		g_test_message("%s", prefix);
		g_assert_no_error(error);
		assert_same_verdicts(made, read);
	}
}

static void test_cut_short_never_passes(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS * 10; round++) {
		g_autoptr(results) made = random_results(rand);
		g_autofree char *ktap = ktap_of(made);
		size_t last_result_end = g_strrstr(ktap, "\n# ") - ktap;
		g_autoptr(results) read =
			flattened(ktap, g_rand_int_range(rand, 0, (gint32)last_result_end + 1));

		g_assert_cmpint(results_status(read), ==, STATUS_FAILED);
	}
}

static void test_noise_is_survived(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS * 10; round++) {
		g_autofree char *text = random_text(rand, 200);
		g_autoptr(results) read = flattened(text, strlen(text));

		if (!strstr(text, "1.."))
			g_assert_cmpint(results_status(read), ==, STATUS_FAILED);
	}
}

static void test_deep_nesting(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(results) read = NULL;

	for (int depth = 0; depth < 2000; depth++)
		g_string_append_printf(text, "%*sKTAP version 1\n", 2 * depth, "");
	read = flattened(text->str, text->len);
	g_assert_cmpint(results_status(read), ==, STATUS_FAILED);
}

static void test_stock_runner_log(void)
{
	static const char log[] = "TAP version 13\r\n1..3\r\n"
				  "# selftests: a: one_test\r\n"
				  "# TAP version 13\r\n# 1..2\r\n"
				  "# # kernel: a message\r\n"
				  "# ok 1 first\r\n"
				  "[  1.5] a console line\r\n"
				  "# ok 2 second # skip no reason\r\n"
				  "ok 1 selftests: a: one_test\r\n"
				  "# TAP version 13\r\n# 1..1\r\n# ok 1 only\r\n"
				  "not ok 2 selftests: a: two_test # exit=1\r\n"
				  "not ok 3 selftests: a: three.sh # TIMEOUT 45 seconds\r\n";
	g_autoptr(results) read = flattened(log, strlen(log));

	g_assert_cmpuint(read->cases->len, ==, 5);
	g_assert_cmpstr(results_find(read, "a/one.first")->log, ==, "a message\n");
	g_assert_cmpint(results_find(read, "a/one.second")->status, ==, CASE_SKIP);
	g_assert_cmpint(results_find(read, "a/two.only")->status, ==, CASE_PASS);
	g_assert_cmpint(results_find(read, "a/two")->status, ==, CASE_FAIL);
	g_assert_cmpint(results_find(read, "a/three.sh")->status, ==, CASE_TIMEOUT);
}

/* The KTAP specification allows these forms, or KUnit or kselftest prints them. */
static const struct reading {
	const char *name;
	const char *text;
	const char *verdicts;
} readings[] = {
	{ "no-descriptions", "1..2\nok 1\nnot ok 2\n", "1=pass 2=fail" },
	{ "subtests-without-a-plan", "1..1\n  KTAP version 1\n  ok 1 a\n  ok 2 b\nok 1 s\n",
	  "s/a=pass s/b=pass" },
	{ "indented-as-by-kunit",
	  "1..1\n    KTAP version 1\n    # Subtest: s\n    1..2\n    ok 1 a\n"
	  "        KTAP version 1\n        not ok 1 x\n    not ok 2 b\nnot ok 1 s\n",
	  "s/a=pass s/b.x=fail" },
	{ "no-subtests", "1..2\n# TAP version 13\n# 1..0 # SKIP why\nok 1 s # SKIP\nok 2 t\n",
	  "s=skip t=pass" },
	{ "timed-out-among-subtests",
	  "1..1\n# TAP version 13\n# 1..2\n# ok 1 a\nnot ok 1 s # TIMEOUT 45 seconds\n",
	  "s/a=pass s=timeout" },
	{ "subtests-short-of-their-plan", "1..1\n  1..2\n  ok 1 a\nok 1 s\n", "s/a=pass s=error" },
	{ "number-repeated", "1..3\nok 1 a\nok 2 b\nok 2 c\n",
	  "a=pass b=pass c=pass (the run)=error" },
	{ "number-repeated-before-the-plan", "ok 1 a\nok 1 b\n1..2\n",
	  "a=pass b=pass (the run)=error" },
	{ "number-past-the-plan", "1..2\nok 1 a\nok 3 c\n", "a=pass c=pass (the run)=error" },
	{ "subtest-repeated", "1..1\n  1..2\n  ok 1 a\n  ok 1 b\nok 1 s\n",
	  "s/a=pass s/b=pass s=error" },
	{ "numbers-out-of-order", "1..2\nok 2 b\nok 1 a\n", "b=pass a=pass" },
	{ "one-document-for-each-collection",
	  "TAP version 13\n1..1\nok 1 a\nTAP version 13\n1..1\nok 1 b\n", "a=pass b=pass" },
	{ "one-document-makes-up-for-another", "1..2\nok 1 a\n1..1\nok 1 b\nok 2 c\n",
	  "a=pass b=pass c=pass (the run)=error" },
	{ "todo", "1..2\nnot ok 1 a # TODO later\nok 2 b # TODO\n", "a=xfail b=xpass" },
	{ "skip-with-a-colon", "1..2\nok 1 a # SKIP: why\nok 2 b #\tSKIP\twhy\n", "a=skip b=skip" },
	{ "data-that-is-no-directive", "1..2\nok 1 a # error count 0\nok 2 b # skip=0\n",
	  "a=pass b=pass" },
	{ "unknown-line-like-a-plan", "1..1\n1..4 are online\nok 1 a\n", "a=pass" },
};

static void test_reading(const void *data)
{
	const struct reading *row = data;
	g_autoptr(results) read = flattened(row->text, strlen(row->text));
	g_autoptr(GString) verdicts = g_string_new(NULL);

	for (guint i = 0; i < read->cases->len; i++) {
		const struct case_result *result = read->cases->pdata[i];

		g_string_append_printf(verdicts, "%s%s=%s", i ? " " : "", result->name,
				       status_infos[result->status].name);
	}
	g_assert_cmpstr(verdicts->str, ==, row->verdicts);
}

struct ending {
	const char *out;
	const char *console;
	enum vm_end end;
	int status;
	double silent_s;
};

static const char *small_config(const char *option, const void *data)
{
	if (g_str_equal(option, "SMP"))
		return "y";
	return g_str_equal(option, "USB") ? "m" : NULL;
}

/* Returns the verdicts on the cases a, b and c, with "-" for a case that must be run again. */
static char *judge(const struct ending *ending)
{
	const struct test_case a = { .name = "x/p.a", .needs.name = "a" };
	const struct test_case b = { .name = "x/p.b", .needs.name = "b" };
	const struct test_case c = { .name = "x/p.c", .needs.name = "c" };
	struct case_result *verdicts[3] = {};
	const struct case_batch batch = {
		.cases = (const struct test_case *const[]){ &a, &b, &c },
		.count = G_N_ELEMENTS(verdicts),
		.kernel = &(const struct needs_kernel){ .config = small_config },
		.timeout_s = -1,
		.results = verdicts,
	};
	g_auto(vm_result) run = {
		.end = ending->end,
		.status = ending->status,
		.out = g_string_new(ending->out),
		.err = g_string_new(NULL),
		.console = g_string_new(ending->console),
	};
	GString *text = g_string_new(
		suite_batch_judge(&batch, &run, ending->silent_s) ? "reusable:" : "dirty:");

	for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
		g_string_append_printf(text, "%s%s", i ? "," : " ",
				       verdicts[i] ? status_infos[verdicts[i]->status].name : "-");
		case_result_free(verdicts[i]);
	}
	return g_string_free(text, FALSE);
}

static void test_batch_endings(void)
{
	static const struct {
		struct ending ending;
		const char *verdicts;
	} rows[] = {
		{ { .out = "1..3\nok 1 a\nok 2 b\nok 3 c\n" }, "reusable: pass,pass,pass" },
		{ { .out = "1..3\nok 1 a\nok 2 b\nok 3 c\n", .status = 1 },
		  "dirty: pass,pass,error" },
		{ { .out = "1..3\nok 1 a\nok 2 b\nok 3 c" }, "dirty: pass,pass,error" },
		{ { .out = "1..3\nok 1 a\nnot ok 2 b\n", .status = 1 }, "dirty: pass,fail,-" },
		{ { .out = "" }, "dirty: error,-,-" },
		{ { .out = "1..1\nok 1 a\n" }, "dirty: error,-,-" },
		{ { .out = "1..3\nok 1 a\nnot ok 1 a\n" }, "dirty: error,-,-" },
		{ { .out = "1..3\nok 1 b\n" }, "dirty: error,-,-" },

		/* The crash lost the result of b, but the console shows that c had started. */
		{ { .out = "1..3\nok 1 a\n",
		    .console = "case: a\r\ncase: b\r\ncase: c\r\n",
		    .end = VM_PANIC },
		  "dirty: pass,-,crash" },
		{ { .out = "1..3\nok 1 a\n", .console = "case: a\ncase: bb\n", .end = VM_OOPS },
		  "dirty: crash,-,-" },
		{ { .out = "1..3\nok 1 a\n", .end = VM_DIED }, "dirty: pass,crash,-" },
		{ { .out = "1..3\nok 1 a\n", .end = VM_HANG }, "dirty: pass,timeout,-" },
		{ { .out = "1..3\nok 1 a\n", .end = VM_TIMEOUT, .silent_s = 29 },
		  "dirty: pass,-,-" },
		{ { .out = "1..3\nok 1 a\n", .end = VM_TIMEOUT, .silent_s = 31 },
		  "dirty: pass,timeout,-" },
		{ { .out = "1..3\n", .end = VM_TIMEOUT }, "dirty: timeout,-,-" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autofree char *verdicts = judge(&rows[i].ending);

		g_assert_cmpstr(verdicts, ==, rows[i].verdicts);
	}
}

/* Each batch must give at least one verdict, or the runner would never end. */
static void test_batch_always_advances(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS; round++) {
		g_autofree char *noise = random_text(rand, 30);
		g_autofree char *out = g_strconcat("1..3\n", noise, NULL);
		const struct ending ending = { .out = out,
					       .console = noise,
					       .end = g_rand_int_range(rand, VM_EXITED,
								       VM_GARBLED + 1) };
		g_autofree char *verdicts = judge(&ending);

		g_assert_true(g_str_has_prefix(verdicts, "dirty:"));
		assert_lacks(verdicts, "-,-,-");
	}
}

static void test_versions(void)
{
	static const struct {
		const char *version;
		const char *releases;
		bool has;
	} rows[] = {
		{ "6.1.52", "6.1.52 6.6", true },	   { "6.1.51", "6.1.52 6.6", false },
		{ "6.4.9", "6.1.52 6.6", false },	   { "6.6.0-rc1", "6.1.52 6.6", true },
		{ "6.12.3", "6.1.52 6.6", true },	   { "5.15.200", "6.1.52 6.6", false },
		{ "6.12.116", "6.1.193 6.12.117", false }, { "7.0", "6.1.193 6.12.117", true },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		g_assert_cmpint(needs_version_has(rows[i].version, rows[i].releases), ==,
				rows[i].has);
	g_assert_cmpstr(needs_config_version("#\n# Linux/x86 6.1.197 Kernel Configuration"), ==,
			"6.1.197 Kernel Configuration");
}

static void test_unmet_needs(void)
{
	static const struct needs_kernel facts = { .arch = "x86_64",
						   .version = "6.1.9",
						   .config = small_config };
	static const struct {
		struct needs needs;
		const char *reason;
	} rows[] = {
		{ { .config = " SMP  USB USB=m !USB=y !KASAN KASAN|SMP", .arch = "aarch64 x86_64" },
		  "" },
		{ { .config = "CONFIG_SMP\tCONFIG_USB=m !CONFIG_KASAN KASAN=n USB=\"m\"" }, "" },
		{ { .config = "KASAN|CONFIG_SMP" }, "" },
		{ { .config = "!CONFIG_SMP" }, "needs CONFIG_SMP unset" },
		{ { .config = "CONFIG_SMP=n" }, "needs CONFIG_SMP=n" },
		{ { .config = "!USB=m" }, "needs the config to meet !USB=m" },
		{ { .config = "SMP KASAN" }, "needs CONFIG_KASAN" },
		{ { .config = "!SMP" }, "needs CONFIG_SMP unset" },
		{ { .config = "USB=y" }, "needs CONFIG_USB=y" },
		{ { .config = "SM|USB_" }, "needs CONFIG_SM|USB_" },
		{ { .arch = "x86" }, "needs the architecture x86" },
		{ { .since = "6.4" }, "needs Linux 6.4 or later" },
		{ { .before = "6.1.9" }, "needs Linux before 6.1.9" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		char reason[80] = "";

		g_assert_cmpint(needs_met(&rows[i].needs, &facts, reason, sizeof(reason)), ==,
				!*rows[i].reason);
		g_assert_cmpstr(reason, ==, rows[i].reason);
	}
}

static void test_misread_needs(void)
{
	static const struct {
		struct needs needs;
		const char *message;
	} rows[] = {
		{ { .config = "SMP,USB" }, "'SMP,USB' in .config" },
		{ { .config = "SMP=y,USB=m" }, "in .config" },
		{ { .config = "SMP && USB" }, "'&&' in .config" },
		{ { .config = "SMP||USB" }, "in .config" },
		{ { .config = "SMP==y" }, "in .config" },
		{ { .config = "SMP!=y" }, "in .config" },
		{ { .config = "smp" }, "in .config" },
		{ { .config = "CMDLINE=\"a b\"" }, "in .config" },
		{ { .arch = "arm64" }, "Write 'aarch64' for 'arm64'" },
		{ { .arch = "x86_64,aarch64" }, "x86_64,aarch64" },
		{ { .arch = "" }, ".arch is empty" },
		{ { .since = "v6.12" }, "not a list of releases" },
		{ { .since = "" }, "not a list of releases" },
		{ { .before = "7" }, "not a list of releases" },
		{ { .since = "6.6 6.1.52" }, "oldest first" },
		{ { .fixed_in = "6.16" }, "no .known_bug" },
		{ { .warns = "" }, ".warns is empty" },
		{ { .crashes = " " }, ".crashes is empty" },
	};
	const struct needs sound = {
		.config = "CONFIG_SMP !MT76x0U 9P_FS=m|NFS_FS LSM=\"yama,bpf\" HZ=250",
		.arch = "x86_64 aarch64",
		.since = "6.1.52 6.12.3 7.0",
	};

	g_assert_true(suite_needs_check(&sound, NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autoptr(GError) error = NULL;

		g_test_message("row %zu", i);
		g_assert_false(suite_needs_check(&rows[i].needs, &error));
		g_assert_cmpint(error_status(error), ==, STATUS_USAGE);
		assert_contains(error->message, rows[i].message);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/results/round-trips", test_round_trips);
	g_test_add_func("/results/log-prefixes", test_log_prefixes);
	g_test_add_func("/results/cut-short-never-passes", test_cut_short_never_passes);
	g_test_add_func("/results/noise-is-survived", test_noise_is_survived);
	g_test_add_func("/results/deep-nesting", test_deep_nesting);
	g_test_add_func("/results/stock-runner-log", test_stock_runner_log);
	for (size_t i = 0; i < G_N_ELEMENTS(readings); i++) {
		g_autofree char *path = g_strconcat("/results/ktap/", readings[i].name, NULL);

		g_test_add_data_func(path, &readings[i], test_reading);
	}
	g_test_add_func("/results/batch-endings", test_batch_endings);
	g_test_add_func("/results/batch-always-advances", test_batch_always_advances);
	g_test_add_func("/results/versions", test_versions);
	g_test_add_func("/results/unmet-needs", test_unmet_needs);
	g_test_add_func("/results/misread-needs", test_misread_needs);
	return g_test_run();
}
