/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for tests that run on several kernels, or that call Kbuild without modlab. */
#ifndef MODLAB_HOST_LIB_KBUILD_H
#define MODLAB_HOST_LIB_KBUILD_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/host/lib/testing.h"

/* A kernel to test on. @spec, @profile, @arch and @builtin_lab are as in struct kernel_request. */
struct test_kernel {
	const char *label; /* the kernel's name in a test's path */
	const char *spec;
	const char *profile;
	const char *arch;
	bool builtin_lab;
	bool slow; /* its tests run only with -m slow */
	bool full; /* `make check-quick` skips its tests, as it does for every "lab" kernel */
};

typedef void (*kernel_test_fn)(const struct kernel *kernel, const void *data);

/* Like g_test_add_data_func(), but @test gets a copy of the @size bytes at @data. */
void test_add_with_copy(const char *path, const void *data, size_t size, GTestDataFunc test);

/* Adds the test @area/LABEL/@name for each of @kernels. The array ends with an empty row. */
void kernel_test_add(const char *area, const struct test_kernel *kernels, const char *name,
		     kernel_test_fn test, const void *data);

struct kernel *test_kernel_open(const struct test_kernel *which);

/*
 * Runs `make -C KERNEL M=@dir @more`. The member @out of the result holds both stdout and stderr.
 * The result is valid until the next call.
 */
const struct process_result *plain_make(const struct kernel *kernel, const char *dir,
					const char *const *more);

/* Runs a program, which must succeed, in scratch_dir(). Its output is valid until the test ends. */
const char *run_in_scratch(const char *const *argv);
#define RUN_IN_SCRATCH(...) run_in_scratch(ARGV(__VA_ARGS__))

/* Copies @paths, which are relative to the top of the checkout, into scratch_dir(). */
void copy_from_checkout(const char *const *paths);

#endif
