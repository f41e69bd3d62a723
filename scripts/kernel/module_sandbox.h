/* SPDX-License-Identifier: GPL-2.0 */
/* Running someone else's Makefile inside bubblewrap. */
#ifndef MODLAB_KERNEL_MODULE_SANDBOX_H
#define MODLAB_KERNEL_MODULE_SANDBOX_H

#include "scripts/base/process.h"
#include "scripts/kernel/kernel.h"

/*
 * As process_run() with merge_stderr, but with no network and with limits on memory and output.
 * The program sees the system's programs, @kernel's headers and a copy of @work in memory. Of what
 * it makes there, the .ko files are brought back, to the top of its cwd.
 */
[[nodiscard]] bool module_sandbox_run(const struct kernel *kernel, const char *work,
				      const struct process *process, struct process_result *result,
				      GError **error);

#endif
