// SPDX-License-Identifier: GPL-2.0
/* The staging library chooses, unpacks and strips a guest's modules. See also stage.bats. */
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/lib/staging/stage.h"
#include "selftests/host/lib/kbuild.h"

static struct kernel *open_distro(void)
{
	return test_kernel_open(&(struct test_kernel){ .spec = "distro" });
}

static const char *source_of(const struct fileset *files, const char *name)
{
	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_str_equal(basename(file->path), name))
			return file->source;
	}
	return NULL;
}

static void test_only_our_own_modules_are_stripped(void)
{
	g_autoptr(kernel) target = open_distro();
	g_autoptr(built_modules) demo = modbuild_lab_set(target, "demo", NULL);
	const char *const *one = ARGV(demo->files->pdata[0]);
	g_autoptr(fileset) ours = fileset_new(), users = fileset_new();
	g_autoptr(ko_file) original = ko_open(one[0], NULL), stripped = NULL, kept = NULL;

	g_assert_true(staging_add_modules(target, &(struct stage_request){ .lab_files = one }, NULL,
					  ours, NULL));
	g_assert_true(staging_add_modules(target, &(struct stage_request){ .user_files = one },
					  NULL, users, NULL));
	stripped = ko_open(source_of(ours, basename(one[0])), NULL);
	kept = ko_open(source_of(users, basename(one[0])), NULL);
	g_assert_nonnull(ko_section(original, ".debug_info"));
	g_assert_null(ko_section(stripped, ".debug_info"));
	g_assert_true(g_bytes_equal(original->image, kept->image));
	g_assert_nonnull(source_of(ours, "modules.builtin.modinfo"));
}

static void test_kernel_with_zstd_modules(void)
{
	g_autoptr(kernel) distro = open_distro();
	g_autoptr(built_modules) hid = modbuild_module(distro, "hid", NULL, NULL);
	g_autoptr(built_modules) generic = modbuild_module(distro, "hid_generic", NULL, NULL);
	g_autofree char *script = fs_data_path("selftests/host/data/stage/pack-with-zstd.sh");
	const struct process pack = { .argv = ARGV(script, hid->files->pdata[0],
						   generic->files->pdata[0]),
				      .cwd = scratch_dir() };
	const struct stage_request request = { .kernel_names = ARGV("hid-generic") };
	g_auto(args) order = {};
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(ko_file) staged = NULL;
	struct kernel packed = *distro;

	g_assert_true(process_check(&pack, NULL, NULL));
	packed.modules_dir = (char *)scratch_path("lib/modules/1.0");
	g_assert_true(staging_add_modules(&packed, &request, NULL, files, NULL));
	staged = ko_open(source_of(files, "hid.ko"), NULL);
	g_assert_true(staged->is_elf && !staged->compression);
	g_assert_true(staging_load_order(&packed, files, ARGV("hid_generic"), &order, NULL));
	g_assert_cmpuint(order.count, ==, 2);
	g_assert_cmpstr(basename(order.words[0]), ==, "hid.ko");
	g_assert_cmpstr(basename(order.words[1]), ==, "hid-generic.ko");
}

static void test_unknown_kernel_module(void)
{
	const struct stage_request request = { .kernel_names = ARGV("8250", "no_such_thing") };
	g_autoptr(kernel) target = open_distro();
	g_autoptr(fileset) files = fileset_new();
	g_autoptr(GError) error = NULL;

	g_assert_false(staging_add_modules(target, &request, NULL, files, &error));
	assert_contains(error->message, "has no module no_such_thing");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/stage/only-ours-are-stripped", test_only_our_own_modules_are_stripped);
	g_test_add_func("/stage/kernel-with-zstd-modules", test_kernel_with_zstd_modules);
	g_test_add_func("/stage/unknown-kernel-module", test_unknown_kernel_module);
	return g_test_run();
}
