/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks that need only one file and the kernel. Each adds what it finds to the verdict; the
 * table of causes decides which finding the loader would meet first.
 */
#ifndef MODLAB_EXPLAIN_CHECK_H
#define MODLAB_EXPLAIN_CHECK_H

#include "scripts/explain/target.h"

struct subject {
	const struct explain_target *target;
	const struct explain_request *request;
	const char *params; /* NULL for a module that is only another's provider */
	const struct ko *ko;
	struct verdict *verdict;
};

/* The loader looks most sections up among the allocated ones only. */
const struct ko_section *subject_section(const struct subject *subject, const char *name);

/* The tag as the loader would see it, or NULL. */
const char *subject_tag(const struct subject *subject, const char *key);

/* The module in the file's first stream, if there are more and the kernel is to unpack it; or NULL. */
struct ko *subject_first_stream(const struct subject *subject);

/* These return whether the file is whole enough for the checks that follow. */
bool check_file(const struct subject *subject);
bool check_elf(const struct subject *subject);

void check_signature(const struct subject *subject);
void check_identity(const struct subject *subject);
void check_sections(const struct subject *subject);
void check_btf(const struct subject *subject);
void check_params(const struct subject *subject);
void check_firmware(const struct subject *subject);

/* Judges the CRC that a module recorded, if any, for a symbol. Returns whether it passes. */
bool check_crc(const struct explain_target *target, struct verdict *verdict, const char *symbol,
	       const guint64 *recorded, const struct offer *offer);

#endif
