/* SPDX-License-Identifier: GPL-2.0 */
/* Which rows of selftests/lib/differences_table.h hold for a kernel. */
#ifndef MODLAB_KERNEL_DIFFERENCES_H
#define MODLAB_KERNEL_DIFFERENCES_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/differences.h"

/* A kernel is probed once, and the answers are cached. Any thread may ask. */
bool kernel_has(const struct kernel *kernel, enum difference difference);

/* Whether @kernel is of a series after NEWEST_KNOWN_SERIES, so that a prediction may be wrong. */
bool kernel_is_newer_than_known(const struct kernel *kernel);

/* The sentence that tells the user so, or NULL if the series is known. */
char *kernel_newer_than_known_note(const struct kernel *kernel);

#endif
