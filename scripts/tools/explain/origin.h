/* SPDX-License-Identifier: GPL-2.0 */
/* Where a symbol that nothing provides was meant to come from. */
#ifndef MODLAB_EXPLAIN_ORIGIN_H
#define MODLAB_EXPLAIN_ORIGIN_H

#include "scripts/tools/explain/target.h"

/* What has been searched so far. */
struct origins;

struct origins *explain_origins_new(const struct explain_target *target,
				    const struct explain_request *request);
void explain_origins_free(struct origins *origins);

/* Adds the cause for an unknown @symbol, with the likeliest reason and its fix. */
void explain_origins_report(struct origins *origins, struct verdict *verdict, const char *symbol);

/* The option that makes the compiler or the headers use @symbol, or NULL. */
const char *explain_origin_build_option(const char *symbol);

/* The exports in a kernel's source; see source_exports.c. */
struct source_exports;

/* NULL if the source cannot be searched. */
struct source_exports *explain_source_exports_open(const char *source_dir);
void explain_source_exports_close(struct source_exports *exports);

/*
 * The file that exports @symbol, or NULL. The options that it takes to build that export and that
 * @target lacks are appended to @options, as "CONFIG_A, CONFIG_B".
 */
const char *explain_source_exports_find(struct source_exports *exports,
					const struct explain_target *target, const char *symbol,
					GString *options);

#endif
