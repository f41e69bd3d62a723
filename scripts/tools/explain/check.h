/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The checks that need only one module file and the kernel. Each check adds causes to the verdict.
 * The order of the calls does not matter, because each cause records its step in the loader.
 */
#ifndef MODLAB_EXPLAIN_CHECK_H
#define MODLAB_EXPLAIN_CHECK_H

#include "scripts/tools/explain/explain.h"

/* In the name of a namespace, this prefix comes before the modules that may use its symbols. */
#define MODULE_NAMESPACE_PREFIX "module:"

struct examined_module {
	const struct explain_target *target;
	const struct explain_request *request;
	const char *params; /* the module's arguments; NULL if it is loaded only as a dependency */
	const struct ko *ko;
	struct verdict *verdict;
};

/* Returns the value of a .modinfo tag, or NULL if this kernel's loader would not find it. */
const char *explain_module_tag(const struct examined_module *module, const char *key);

/*
 * A compressed file can hold several streams, which are parts that were compressed separately. The
 * kernel unpacks only the first. If the kernel would ignore a stream of this file, returns the
 * module in the first stream. Otherwise returns NULL.
 */
struct ko *explain_module_first_stream(const struct examined_module *module);

/* These two return false if the file is too damaged for the other checks. */
bool explain_check_file(const struct examined_module *module);
bool explain_check_elf(const struct examined_module *module);

void explain_check_signature(const struct examined_module *module);
void explain_check_identity(const struct examined_module *module);
void explain_check_sections(const struct examined_module *module);
void explain_check_tables(const struct examined_module *module);
void explain_check_btf(const struct examined_module *module);
void explain_check_params(const struct examined_module *module);
void explain_check_firmware(const struct examined_module *module);

/* The last words of a message about damage that the loader does not check for. */
#define MAY_CRASH "; the kernel does not check that, and may crash"

/* The table from which the loader takes the CRCs of a module's imports. */
enum crc_table {
	CRC_TABLE_NONE,
	CRC_TABLE_BASIC,
	CRC_TABLE_EXTENDED,
};

enum crc_table explain_module_crc_table(const struct examined_module *module);

/*
 * Compares the module's CRC for @symbol with the CRC of the export. @recorded is NULL if the
 * module's @table has no entry for @symbol. Returns false if the loader would refuse the symbol.
 */
bool explain_check_crc(const struct explain_target *target, struct verdict *verdict,
		       enum crc_table table, const char *symbol, const guint64 *recorded,
		       const struct provided_symbol *provided);

#endif
