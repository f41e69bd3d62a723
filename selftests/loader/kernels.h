/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel bugs that the loader suite knows about. */
#ifndef MODLAB_LOADER_KERNELS_H
#define MODLAB_LOADER_KERNELS_H

#include "selftests/lib/differences.h"

/* A case that lists one of these among its needs is expected to fail on kernels with the bug. */
#define BUG_PERCPU_RELOCATION                                       \
	.known_bug = "relocations in per-CPU data are not applied", \
	.fixed_in = LINUX_WITH_PERCPU_RELOCATED
#define BUG_INIT_EEXIST                                                      \
	.known_bug = "an init's -EEXIST is mistaken for \"already loaded\"", \
	.fixed_in = LINUX_WITH_INIT_EEXIST_IS_EBUSY
#define BUG_INACTIVE_SECTION_NAME \
	.known_bug = "the name of an SHT_NULL section header is read, though it is not validated"
#define BUG_NOBITS_MODINFO \
	.known_bug = "an SHT_NOBITS .modinfo is read from an offset that is not validated"
#define BUG_SECTION_SIZE_WRAPS \
	.known_bug = "section sizes are summed in 32 bits, so a section of 4 GiB gets no memory"
#define BUG_PC32_TRUNCATED .known_bug = "x86-64 cuts off a PC32 relocation that does not fit"
#define BUG_ARRAY_TAIL_LEAKS \
	.known_bug = "elements that a shorter write drops from an array are never freed"
#define BUG_TAINT_RECORDS_MERGE \
	.known_bug = "the records of unloaded modules are merged if their taints share one letter"

#endif
