/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks that need only one file and the kernel. Each adds what it finds to the verdict; the
 * table of causes decides which finding the loader would meet first.
 */
#ifndef MODLAB_EXPLAIN_CHECK_H
#define MODLAB_EXPLAIN_CHECK_H

#include "scripts/tools/explain/target.h"

/* A namespace that starts so lists the modules that may use it. */
#define MODULE_NAMESPACE_PREFIX "module:"

struct subject {
	const struct explain_target *target;
	const struct explain_request *request;
	const char *params; /* NULL for a module that is only another's provider */
	const struct ko *ko;
	struct verdict *verdict;
};

/* The loader looks most sections up among the allocated ones only. */
const struct ko_section *explain_subject_section(const struct subject *subject, const char *name);

/* The tag as the loader would see it, or NULL. */
const char *explain_subject_tag(const struct subject *subject, const char *key);

/* The module in the file's first stream, if there are more and the kernel is to unpack it; or NULL. */
struct ko *explain_subject_first_stream(const struct subject *subject);

/* These return whether the file is whole enough for the checks that follow. */
bool explain_check_file(const struct subject *subject);
bool explain_check_elf(const struct subject *subject);

void explain_check_signature(const struct subject *subject);
void explain_check_identity(const struct subject *subject);
void explain_check_sections(const struct subject *subject);
void explain_check_tables(const struct subject *subject);
void explain_check_btf(const struct subject *subject);
void explain_check_params(const struct subject *subject);
void explain_check_firmware(const struct subject *subject);

/* The end of a message about damage that the loader takes on trust. */
#define MAY_CRASH "; the kernel does not check that, and may crash"

/* Which of a module's tables of CRCs the loader goes by. */
enum crc_table {
	CRC_TABLE_NONE,
	CRC_TABLE_BASIC,
	CRC_TABLE_EXTENDED,
};

enum crc_table explain_subject_crc_table(const struct subject *subject);

/* Judges the CRC that a module's @table has, if any, for a symbol. Returns whether it passes. */
bool explain_check_crc(const struct explain_target *target, struct verdict *verdict,
		       enum crc_table table, const char *symbol, const guint64 *recorded,
		       const struct offer *offer);

#endif
