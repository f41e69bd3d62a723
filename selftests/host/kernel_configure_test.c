// SPDX-License-Identifier: GPL-2.0
/* Every profile fits the oldest and the newest kernel. Compiling them all would take hours. */
#include "scripts/lib/base/progress.h"
#include "scripts/lib/kernel/kbuild.h"
#include "scripts/lib/kernel/source.h"
#include "selftests/host/lib/testing.h"

static void assert_configures(const struct tree *tree, const char *series, const char *profile)
{
	const struct kernel_request request = { .arch = arch_find(NULL, NULL), .profile = profile };
	g_autofree char *workspace = g_strconcat("configure-only-", series, NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(kernel_recipe) recipe = kernel_recipe_new(&request, &error);
	struct kbuild kbuild = { .name = profile, .tree = tree, .recipe = recipe };
	bool configured;

	g_assert_no_error(error);
	g_assert_true(kernel_kbuild_open(&kbuild, ARGV(workspace), NULL));
	configured = kernel_kbuild_configure(&kbuild, &error);
	g_assert_no_error(error);
	g_assert_true(configured);
	kernel_kbuild_close(&kbuild);
}

static void fail_on_note(enum progress_kind kind, const char *text)
{
	assert_lacks(text, "has no option");
}

static void test_profiles_configure(const void *series)
{
	g_autoptr(cache_entry) package = NULL;
	g_autoptr(cache_entry) source = NULL;
	g_autoptr(source_tree) tree = NULL;
	g_autofree char *tarball = NULL;
	g_autoptr(GError) error = NULL;
	g_autofree char *dir = NULL;

	if (skip_slow())
		return;
	progress_set_sink(fail_on_note);
	package = kernel_source_package(series, false, &tarball, &error);
	g_assert_no_error(error);
	source = kernel_source_unpack(tarball, strrchr(package->path, '/') + 1, false, &error);
	g_assert_no_error(error);
	dir = g_build_filename(source->path, SOURCE_DIR, NULL);
	tree = kernel_tree_scan(dir, &error);
	g_assert_no_error(error);
	for (auto profile = ARGV("permissive", "strict", "debug", "coverage", "cfi"); *profile;
	     profile++)
		assert_configures(tree, series, *profile);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/kernel/configure/6.1", "6.1", test_profiles_configure);
	g_test_add_data_func("/kernel/configure/6.12", "6.12", test_profiles_configure);
	g_test_add_data_func("/kernel/configure/latest", "latest", test_profiles_configure);
	return g_test_run();
}
