// SPDX-License-Identifier: GPL-2.0
#include "selftests/host/lib/kbuild.h"

struct kernel_test {
	const struct test_kernel *kernel;
	kernel_test_fn run;
	const void *data;
};

struct kernel *test_kernel_open(const struct test_kernel *which)
{
	g_autoptr(GError) error = NULL;
	const struct kernel_request request = {
		.spec = which->spec,
		.arch = arch_find(which->arch, NULL),
		.profile = which->profile,
		.builtin_lab = which->builtin_lab,
		.jobs = g_get_num_processors(),
	};
	struct kernel *kernel = kernel_open(&request, &error);

	g_assert_no_error(error);
	return kernel;
}

static void run_kernel_test(const void *data)
{
	const struct kernel_test *test = data;
	g_autoptr(kernel) kernel = test_kernel_open(test->kernel);

	test->run(kernel, test->data);
}

void kernel_test_add(const char *area, const struct test_kernel *kernels, const char *name,
		     kernel_test_fn test, const void *data)
{
	for (const struct test_kernel *which = kernels; which->label; which++) {
		const struct kernel_test record = { .kernel = which, .run = test, .data = data };
		g_autofree char *path = g_strjoin("/", area, which->label, name, NULL);

		if (!which->slow || g_test_slow())
			g_test_add_data_func_full(path, g_memdup2(&record, sizeof(record)),
						  run_kernel_test, g_free);
	}
}

const struct process_result *plain_make(const struct kernel *kernel, const char *dir,
					const char *const *args)
{
	static struct process_result result;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *folder = g_strconcat("M=", dir, NULL);
	g_autofree char *jobs = g_strdup_printf("-j%u", g_get_num_processors());
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL;
	struct process make = {
		.env = ARGV("LANG=C", "LC_CTYPE", "MAKEFLAGS", "MAKELEVEL", "ARCH"),
		.merge_stderr = true,
	};

	/* A module's BTF needs pahole and the kernel's own, which packaged headers lack. */
	g_strv_builder_add_many(builder, "make", "-s", jobs, "-C", kernel->build_dir, folder,
				"CONFIG_DEBUG_INFO_BTF_MODULES=", NULL);
	if (kernel->make_args)
		g_strv_builder_addv(builder, (const char **)kernel->make_args);
	g_strv_builder_addv(builder, (const char **)args);
	argv = g_strv_builder_end(builder);
	make.argv = (const char *const *)argv;
	(void)process_run(&make, &result, &error);
	g_assert_no_error(error);
	return &result;
}
