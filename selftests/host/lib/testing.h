/* SPDX-License-Identifier: GPL-2.0 */
/* What the host tests share. They are GLib test programs, named NAME_test.c. */
#ifndef MODLAB_HOST_LIB_TESTING_H
#define MODLAB_HOST_LIB_TESTING_H

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"

/* Returns the path of the modlab under test. It is built with sanitizers if the tests are. */
const char *modlab_path(void);

/* Runs modlab. The result is valid until the next call of modlab_run() or shell_run(). */
const struct process_result *modlab_run(const char *const *args);
#define MODLAB(...) modlab_run(ARGV(__VA_ARGS__))

/*
 * Like modlab_run(), for a bash script. It runs in scratch_dir(), with $MODLAB and $TOP (the
 * checkout) set.
 */
const struct process_result *shell_run(const char *script);

/* Returns the current test's own folder. It starts empty, and is removed when the test ends. */
const char *scratch_dir(void);

/* A path in scratch_dir(), valid until the test ends. */
const char *scratch_path(const char *name);

/* Writes a file at scratch_path(@name), and returns that path. It creates any missing folders. */
const char *scratch_file(const char *name, const char *text);

/*
 * A test that takes minutes or needs further kernels starts with "if (skip_slow()) return;". It is
 * then reported as skipped, unless the program was given "-m slow".
 */
bool skip_slow(void);

/*
 * These are used like skip_slow(), but skip the test in `make check-quick`. The first is for a test
 * that needs modlab to build a kernel, and the second for one that takes many seconds.
 */
bool skip_kernel_build(void);
bool skip_unless_full(void);

/* Fails, showing all of the output, unless the program ended with @status. */
#define assert_status(result, status) check_status(G_STRLOC, result, status)
void check_status(const char *where, const struct process_result *result, int status);

#define assert_contains(text, piece) check_contains(G_STRLOC, text, piece, true)
#define assert_lacks(text, piece) check_contains(G_STRLOC, text, piece, false)
void check_contains(const char *where, const char *text, const char *piece, bool wanted);

#endif
