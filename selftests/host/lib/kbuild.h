/* SPDX-License-Identifier: GPL-2.0 */
/* Tests that run once for each of several kernels, and Kbuild as people call it themselves. */
#ifndef MODLAB_HOST_LIB_KBUILD_H
#define MODLAB_HOST_LIB_KBUILD_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/host/lib/testing.h"

/* A kernel, as the options of the same names would ask for it. */
struct test_kernel {
	const char *label; /* its part of a test's path */
	const char *spec;
	const char *profile;
	const char *arch;
	bool builtin_lab;
	bool slow; /* only with -m slow */
};

typedef void (*kernel_test_fn)(const struct kernel *kernel, const void *data);

/* Adds @area/LABEL/@name for each of @kernels, which end with an empty row. */
void kernel_test_add(const char *area, const struct test_kernel *kernels, const char *name,
		     kernel_test_fn test, const void *data);

struct kernel *test_kernel_open(const struct test_kernel *which);

/*
 * Runs `make -C KERNEL M=@dir @args`, with both of its streams in out. The result is valid until
 * the next call.
 */
const struct process_result *plain_make(const struct kernel *kernel, const char *dir,
					const char *const *args);

#endif
