/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out why an imported symbol is missing, and where it should have come from. */
#ifndef MODLAB_EXPLAIN_ORIGIN_H
#define MODLAB_EXPLAIN_ORIGIN_H

#include "scripts/tools/explain/explain.h"

/* Remembers what has been searched, so that no folder is read twice. */
struct origin_search;

struct origin_search *explain_origins_new(const struct explain_target *target,
					  const struct explain_request *request);
void explain_origins_free(struct origin_search *origins);

/* Adds the cause "unknown-symbol" to @verdict, with the most likely reason and its fix. */
void explain_origins_report(struct origin_search *origins, struct verdict *verdict,
			    const char *symbol);

/* Returns the config option that makes the compiler or a header use @symbol, or NULL. */
const char *explain_origin_build_option(const char *symbol);

/* An index of the EXPORT_SYMBOL() lines in a kernel's source. */
struct source_exports;

/* Returns NULL if the source cannot be searched. */
struct source_exports *explain_source_exports_open(const char *source_dir);
void explain_source_exports_close(struct source_exports *exports);

/*
 * Returns the source file that exports @symbol, or NULL. It appends to @options the config options
 * that the export needs and that @target lacks, in the form "CONFIG_A, CONFIG_B".
 */
const char *explain_source_exports_find(struct source_exports *exports,
					const struct explain_target *target, const char *symbol,
					GString *options);

#endif
