/* SPDX-License-Identifier: GPL-2.0 */
/* Which rows of selftests/lib/differences_table.h apply to a kernel. */
#ifndef MODLAB_KERNEL_DIFFERENCES_H
#define MODLAB_KERNEL_DIFFERENCES_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/differences.h"

/* A kernel is probed once, and the answers are cached. Any thread may call this function. */
bool kernel_has(const struct kernel *kernel, enum difference difference);

/* Whether @kernel is newer than NEWEST_KNOWN_SERIES. If so, predictions might be wrong. */
bool kernel_is_newer_than_known(const struct kernel *kernel);

/* Returns a note that warns the user of such a new kernel, or NULL if the series is known. */
char *kernel_newer_than_known_note(const struct kernel *kernel);

#endif
