/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the suite knows of particular kernels.
 *
 * A behaviour whose absence looks just like its failure cannot be probed for, so it is dated here,
 * and expected of everything newer.
 */
#ifndef MODLAB_LOADER_KERNELS_H
#define MODLAB_LOADER_KERNELS_H

/* The first releases with a behaviour, for .since, .before and kernel_since(). */
#define NO_WAIT_FOR_GOING "6.1.9 6.2"
#define EARLY_CHECKS "6.4" /* of unique sections and of the name, ahead of allocation and taint */
#define MEMORY_BY_KIND "6.4"
#define SHARED_FILE_LOADS "6.5"
#define SYMBOL_GET_GPL_ONLY "6.1.52 6.6"
#define KPROBES_COUNT_NAMESAKES "6.12"
#define FIRMWARE_PATH_TRIMMED "6.4"
#define FIRMWARE_NO_DOT_DOT "6.1.113 6.12"
#define SYSFS_ERRORS_FATAL "6.12"
#define SYMBOL_STRINGS_CHECKED "6.13"
#define LONG_NAME_NOT_CUT "6.1.149 6.12.43 6.17"
#define SYMBOL_SECTION_CHECKED "6.1.168 6.12.80 7.0"
#define POSITIVE_INIT_NOT_DUMPED "7.1"
#define CHARP_KEPT_ON_FAILURE "6.1.191 6.12.109 7.3"
#define STRING_TABLE_TYPES_CHECKED "6.1.193 6.12.117 7.3"
#define ALL_BOUNDS_BEFORE_NAMES "6.12.117 6.13"

/* Kernel bugs. A case that has one among its needs is expected to fail. */
#define BUG_PERCPU_RELOCATION \
	.known_bug = "relocations in per-CPU data are not applied", .fixed_in = "6.16"
#define BUG_INIT_EEXIST \
	.known_bug = "an init's -EEXIST passes for \"already loaded\"", .fixed_in = "7.1"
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
