// SPDX-License-Identifier: GPL-2.0
/* What a maintainer does with `modlab test`. The slow ones build kernels or run the suite often. */
#include "scripts/kernel/kbuild.h"
#include "scripts/kernel/source.h"
#include "selftests/host/lib/testing.h"

#define STABLE_RUNS "30"
#define LOADED_RUNS "10"

/*
 * The packaged source as a git repository that tracks one file. Its path stays the same, so that
 * only the first run of this test pays for a whole build.
 */
static const char make_history[] =
	"set -e; source=$(\"$MODLAB\" kernel path source --kernel lab)\n"
	"tree=$TOP/build/bisect-tree; rm -rf \"$tree\"; mkdir -p \"$tree/kernel/module\"; cd \"$tree\"\n"
	"for dir in . kernel kernel/module; do for path in \"$source/$dir\"/*; do\n"
	"	[ -e \"$dir/${path##*/}\" ] || ln -s \"$path\" \"$dir\"\n"
	"done; done\n"
	"file=kernel/module/main.c; cp --remove-destination \"$source/$file\" $file\n"
	"export GIT_CONFIG_GLOBAL=/dev/null; git init -q; git add $file\n"
	"commit() { sed -i \"$2\" $file; git -c user.name=test -c user.email=test@localhost commit -qam \"$1\"; }\n"
	"commit base ''\n"
	"commit 'first remark' '$a /* one */'\n"
	"commit 'second remark' '$a /* two */'\n"
	"commit 'break the build' '$a #error unfinished'\n"
	"commit 'mend the build' '$d'\n"
	"commit 'accept any flag' 's/if (flags & ~(MODULE_INIT_/if (0 \\&\\& flags \\& ~(MODULE_INIT_/'\n"
	"commit 'third remark' '$a /* three */'\n";

static void test_bisect(void)
{
	g_autofree char *script = g_strconcat(
		make_history,
		"git bisect start HEAD HEAD~6\n"
		"git bisect run \"$MODLAB\" test --kernel . 'loader/syscall.*'\n"
		"git bisect log; git status --short --untracked-files=no | sed 's/^/changed: /'",
		NULL);
	const struct process_result *run = shell_run(script);

	assert_status(run, 0);
	assert_contains(run->err->str, "#error unfinished");
	assert_lacks(run->out->str, "changed: ");
	g_assert_true(g_regex_match_simple("# skip: .* break the build\n", run->out->str, 0, 0));
	g_assert_true(g_regex_match_simple("# first bad commit: .* accept any flag\n",
					   run->out->str, 0, 0));
}

static void test_bisect_across_series(void)
{
	const struct process_result *run =
		shell_run("\"$TOP\"/selftests/host/data/kernel/bisect-series.sh");

	assert_status(run, 0);
	assert_lacks(run->out->str, "# skip: ");
	g_assert_true(g_regex_match_simple("# first bad commit: .* accept any flag\n",
					   run->out->str, 0, 0));
}

/* Compiling each of these would take hours, so they are only configured. */
static void test_profiles_configure(const void *series)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *tarball = NULL;
	g_autoptr(cache_entry) package = source_package(series, false, &tarball, &error);
	g_autoptr(cache_entry) source =
		package ? source_unpack(tarball, strrchr(package->path, '/') + 1, false, &error) :
			  NULL;
	g_autofree char *dir = source ? g_build_filename(source->path, SOURCE_DIR, NULL) : NULL;
	g_autoptr(source_tree) tree = dir ? tree_scan(dir, &error) : NULL;

	g_assert_no_error(error);
	for (const char *const *profile = ARGV("permissive", "strict", "debug", "coverage", "cfi");
	     *profile; profile++) {
		const struct kernel_request request = { .arch = arch_find(NULL, NULL),
							.profile = *profile };
		g_autoptr(kernel_recipe) recipe = recipe_new(&request, &error);
		struct kbuild kbuild = { .name = *profile, .tree = tree, .recipe = recipe };
		g_autofree char *workspace = g_strconcat("configure-only-", series, NULL);
		bool ok = recipe && kbuild_open(&kbuild, ARGV(workspace), &error) &&
			  kbuild_configure(&kbuild, &error);

		g_assert_no_error(error);
		g_assert_true(ok);
		kbuild_close(&kbuild);
	}
}

/* A new compiler can emit relocations that the loader lacks, and only a real load shows it. */
static void test_tree_built_with_clang(void)
{
	const struct process_result *run = shell_run(
		"set -e; tree=$(\"$MODLAB\" kernel path source --kernel lab:latest); export LLVM=-22\n"
		"\"$MODLAB\" test --kernel \"$tree\" --profile cfi loader/relocation\n"
		"grep CC_IS_CLANG \"$(\"$MODLAB\" kernel path config --kernel \"$tree\" --profile cfi)\"");

	assert_status(run, 0);
	assert_contains(run->out->str, "CONFIG_CC_IS_CLANG=y");
}

/* As in a CI container. With --cold, the initramfs is made in this very run. */
static void test_without_privileges(void)
{
	const struct process_result *run = shell_run(
		"[ $UID != 0 ] || powerless='setpriv --bounding-set -all --inh-caps -all'\n"
		"$powerless \"$MODLAB\" test --cold demo/symbols.modprobe_brings_the_provider");

	assert_status(run, 0);
	assert_contains(run->out->str, "1 passed, 0 failed");
}

static void test_coverage(void)
{
	const struct process_result *run = shell_run(
		"set -e; \"$MODLAB\" test --kernel lab:latest --kernel lab:latest --profile coverage --lcov 'my data' demo/params\n"
		"grep -E '^(SF|FNDA):' 'my data'");

	assert_status(run, 0);
	g_assert_true(g_regex_match_simple("\n  kernel/params.c +[1-9][0-9]* of +[1-9]",
					   run->out->str, 0, 0));
	g_assert_true(g_regex_match_simple("\nSF:/.*/kernel/module/main.c\n", run->out->str, 0, 0));
	g_assert_true(
		g_regex_match_simple("\nFNDA:[1-9][0-9]*,param_set_charp\n", run->out->str, 0, 0));
	assert_contains(run->out->str, "\nFNDA:0,param_set_hexint\n");

	run = shell_run("\"$MODLAB\" test --profile coverage --lcov absent/data demo/params");
	assert_status(run, STATUS_UNTESTABLE);
	assert_contains(run->out->str, " passed, 0 failed");
	assert_contains(run->err->str, "absent/data");
}

#define VERDICTS                                                                                    \
	"verdicts() { \"$MODLAB\" test --kernel lab --format ktap \"$@\" 'loader/*' 'builtin/*' | " \
	"grep -E '^ *(not )?ok '; }\n"                                                              \
	"set -eo pipefail; verdicts > first\n"

static void test_runs_agree(void)
{
	assert_status(shell_run(VERDICTS
				"for run in $(seq $((" STABLE_RUNS " - " LOADED_RUNS
				" - 1))); do verdicts | diff first -; done\n"
				"trap 'kill $(jobs -p)' EXIT\n"
				"for cpu in $(seq $(nproc)); do while :; do :; done & done\n"
				"for run in $(seq " LOADED_RUNS
				"); do verdicts | diff first -; done"),
		      0);
}

/* What is logged once per boot shows whether the same cases shared a guest. */
static void test_workers_change_nothing(void)
{
	const struct process_result *run = shell_run(
		"set -eo pipefail; for jobs in 1 3; do\n"
		"	\"$MODLAB\" test -j $jobs -v demo/symbols | grep -E '^PASS|taints kernel' > $jobs\n"
		"done; diff 1 3; cat 1");

	assert_status(run, 0);
	assert_contains(run->out->str, "taints kernel");
}

static void test_cold_agrees(void)
{
	assert_status(shell_run(VERDICTS "verdicts --cold | diff first -"), 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/maintainer/workers-change-nothing", test_workers_change_nothing);
	g_test_add_func("/maintainer/without-privileges", test_without_privileges);
	if (g_test_slow()) {
		g_test_add_func("/maintainer/tree-built-with-clang", test_tree_built_with_clang);
		g_test_add_func("/maintainer/bisect", test_bisect);
		g_test_add_func("/maintainer/bisect-across-series", test_bisect_across_series);
		g_test_add_data_func("/maintainer/configure/6.1", "6.1", test_profiles_configure);
		g_test_add_data_func("/maintainer/configure/6.12", "6.12", test_profiles_configure);
		g_test_add_data_func("/maintainer/configure/latest", "latest",
				     test_profiles_configure);
		g_test_add_func("/maintainer/coverage", test_coverage);
		g_test_add_func("/maintainer/runs-agree", test_runs_agree);
		g_test_add_func("/maintainer/cold-agrees", test_cold_agrees);
	}
	return g_test_run();
}
