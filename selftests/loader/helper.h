/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for modprobe: any test program, when the kernel runs it with "-q". It logs
 * "helper: ARGUMENTS | ENVIRONMENT", and then acts on the start of the name that it was given:
 *
 *	load-FIXTURE			loads that
 *	symbol:				loads probe_provider
 *	wait				waits while the helpers are held
 *	fail, char-major-, net-pf-	exits with 1
 */
#ifndef MODLAB_LOADER_HELPER_H
#define MODLAB_LOADER_HELPER_H

#include <sys/types.h>

#define MODPROBE_FILE "/proc/sys/kernel/modprobe"

/* The case must have MODPROBE_FILE in .restores, or a guest of its own. */
void helper_install(void);

void helpers_hold(void);
void helpers_release(void);

/* The process of a helper that is about to load, or is loading; else 0. */
pid_t helper_loading(void);

#endif
