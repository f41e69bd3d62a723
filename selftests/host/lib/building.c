// SPDX-License-Identifier: GPL-2.0
#include "selftests/host/lib/building.h"

#include "scripts/lib/ko/ko.h"

struct kernel *guest_kernel;
const struct module_options confined = { .sandbox = true };

struct module_build *build(const char *name, const struct module_options *options)
{
	g_autoptr(GError) error = NULL;
	struct module_build *built =
		modbuild_module(guest_kernel, scratch_path(name), options, &error);

	g_assert_no_error(error);
	return built;
}

char *fail_to_build(const char *name, const struct module_options *options, enum status status)
{
	g_autoptr(GError) error = NULL;

	g_assert_null(modbuild_module(guest_kernel, scratch_path(name), options, &error));
	g_assert_error(error, MODLAB_ERROR, (int)status);
	return g_strdup(error->message);
}

void assert_tag(const struct module_build *built, const char *key, const char *piece)
{
	g_autoptr(ko_file) ko = NULL;

	g_assert_cmpuint(built->files->len, ==, 1);
	ko = ko_open(built->files->pdata[0], NULL);
	assert_contains(ko_modinfo(ko, key) ?: "", piece);
}

void assert_builds(const char *name, const struct module_options *options, const char *description)
{
	g_autoptr(built_modules) built = build(name, options);

	assert_tag(built, "description", description);
	assert_tag(built, "vermagic", guest_kernel->release);
}

void make_unique(const char *name)
{
	g_autofree char *path = g_build_filename(name, "unique.h", NULL);
	g_autofree char *unique = g_uuid_string_random();

	scratch_file(path, unique);
}

int run_building_tests(void)
{
	const struct test_kernel which = { .spec = g_getenv("MODLAB_TEST_KERNEL") };
	int status;

	guest_kernel = test_kernel_open(&which);
	status = g_test_run();
	g_clear_pointer(&guest_kernel, kernel_close);
	return status;
}
