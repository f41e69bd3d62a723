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
	const struct test_kernel *which = test->kernel;
	g_autoptr(kernel) kernel = NULL;

	if (which->slow && skip_slow())
		return;
	if (g_str_has_prefix(which->spec ?: "", "lab") && skip_kernel_build())
		return;
	if (which->full && skip_unless_full())
		return;
	kernel = test_kernel_open(which);
	test->run(kernel, test->data);
}

void test_add_with_copy(const char *path, const void *data, size_t size, GTestDataFunc test)
{
	/* GLib frees a test's data only if the test runs. With -p, the others would be leaks. */
	static GSList *copies;

	copies = g_slist_prepend(copies, g_memdup2(data, size));
	g_test_add_data_func(path, copies->data, test);
}

void kernel_test_add(const char *area, const struct test_kernel *kernels, const char *name,
		     kernel_test_fn test, const void *data)
{
	for (const struct test_kernel *which = kernels; which->label; which++) {
		const struct kernel_test record = { .kernel = which, .run = test, .data = data };
		g_autofree char *path = g_strjoin("/", area, which->label, name, NULL);

		test_add_with_copy(path, &record, sizeof(record), run_kernel_test);
	}
}

const struct process_result *plain_make(const struct kernel *kernel, const char *dir,
					const char *const *more)
{
	static struct process_result result;
	g_autoptr(GError) error = NULL;
	g_auto(args) argv = {};
	struct process make = {
		.env = ARGV("LANG=C", "LC_CTYPE", "MAKEFLAGS", "MAKELEVEL", "ARCH"),
		.merge_stderr = true,
	};

	/* A module's BTF needs pahole and the kernel's own, which packaged headers lack. */
	args_add(&argv, "make", "-s", "-C", kernel->build_dir, "CONFIG_DEBUG_INFO_BTF_MODULES=");
	args_add_printf(&argv, "-j%u", g_get_num_processors());
	args_add_printf(&argv, "M=%s", dir);
	args_add_all(&argv, ARGV_OF(kernel->make_args));
	args_add_all(&argv, more);
	make.argv = argv.words;
	(void)process_run(&make, &result, &error);
	g_assert_no_error(error);
	return &result;
}

const char *run_in_scratch(const char *const *argv)
{
	g_autoptr(GError) error = NULL;
	char *out = NULL;

	(void)process_check(&(struct process){ .argv = argv, .cwd = scratch_dir() }, &out, &error);
	g_assert_no_error(error);
	g_test_queue_free(out);
	return out;
}

void copy_from_checkout(const char *const *paths)
{
	for (; *paths; paths++) {
		g_autofree char *path = fs_data_path(*paths);

		RUN_IN_SCRATCH("cp", "-r", path, ".");
	}
}
