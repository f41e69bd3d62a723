/* SPDX-License-Identifier: GPL-2.0 */
/* Running someone else's Makefile inside bubblewrap. */
#ifndef MODLAB_KERNEL_MODULE_SANDBOX_H
#define MODLAB_KERNEL_MODULE_SANDBOX_H

#include "scripts/base/process.h"
#include "scripts/kernel/kernel.h"

/*
 * As process_run(), with no network and with limits on time, memory and output. The program sees
 * the system's programs and @kernel's headers, and of what it writes only the .ko files and
 * Module.symvers below @work are kept. Fails, naming --no-sandbox, if the sandbox cannot start.
 */
bool module_sandbox_run(const struct kernel *kernel, const char *work,
			const struct process *process, struct process_result *result,
			GError **error);

#endif
