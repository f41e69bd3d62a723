/* SPDX-License-Identifier: GPL-2.0 */
/* A sorted table in a file, which is mapped and searched without being parsed. */
#ifndef MODLAB_EXPLAIN_LOOKUP_H
#define MODLAB_EXPLAIN_LOOKUP_H

#include "scripts/lib/base/error.h"

/* Rows on their way to a file. */
GTree *explain_lookup_rows_new(void);

/* Adds a row of NULL-terminated @fields, unless @key has one. */
void explain_lookup_add(GTree *rows, const char *key, const char *const *fields);

[[nodiscard]] bool explain_lookup_write(GTree *rows, const char *dir, const char *name,
					GError **error);

[[nodiscard]] GMappedFile *explain_lookup_open(const char *dir, const char *name, GError **error);

/* The row's first field, or NULL. */
const char *explain_lookup_find(GMappedFile *table, const char *key);

/* The field that is @count after @field. */
const char *explain_lookup_field(const char *field, unsigned int count);

#endif
