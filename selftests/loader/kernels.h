/* SPDX-License-Identifier: GPL-2.0 */
/* All that the suite knows of particular kernels. */
#ifndef MODLAB_LOADER_KERNELS_H
#define MODLAB_LOADER_KERNELS_H

/* The name of each difference stands for its releases, in .since, .before and kernel_since(). */
#define DIFFERENCE(name, releases, ...) [[maybe_unused]] static constexpr char name[] = releases;
#include "selftests/lib/differences_table.h"
#undef DIFFERENCE

/* Kernel bugs. A case that has one among its needs is expected to fail. */
#define BUG_PERCPU_RELOCATION \
	.known_bug = "relocations in per-CPU data are not applied", .fixed_in = PERCPU_RELOCATED
#define BUG_INIT_EEXIST \
	.known_bug = "an init's -EEXIST passes for \"already loaded\"", \
	.fixed_in = INIT_EEXIST_IS_EBUSY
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
	.known_bug = "a record of unloaded taints swallows any other that shares one letter"

#endif
