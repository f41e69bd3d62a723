/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every loader test program acts as modprobe when the kernel runs it with "-q". This helper logs
 * "helper: ARGUMENTS | ENVIRONMENT", and then acts on the prefix of the requested module name:
 *
 *	load-FIXTURE			loads FIXTURE
 *	symbol:				loads probe_provider
 *	wait				waits until helpers_release(), if helpers_hold() was called
 *	fail, char-major-, net-pf-	exits with 1
 */
#ifndef MODLAB_LOADER_HELPER_H
#define MODLAB_LOADER_HELPER_H

#include <sys/types.h>

#define MODPROBE_FILE "/proc/sys/kernel/modprobe"

/*
 * Makes this program the kernel's modprobe. The case must list MODPROBE_FILE in .restores (see
 * needs.h), or run in a guest of its own.
 */
void helper_install(void);

/* Between these two calls, a helper blocks if the requested name starts with "wait". */
void helpers_hold(void);
void helpers_release(void);

/* Returns the process ID of a helper that has begun to serve a "load-" request, or 0. */
pid_t helper_loading(void);

#endif
