/* SPDX-License-Identifier: GPL-2.0 */
/* A table of strings in a file. It is sorted by key, so a search needs no parsing. */
#ifndef MODLAB_EXPLAIN_LOOKUP_H
#define MODLAB_EXPLAIN_LOOKUP_H

#include "scripts/lib/base/error.h"

/* Returns an empty table in memory. Fill it, and then save it with explain_lookup_write(). */
GTree *explain_lookup_rows_new(void);

/* Adds a row with the NULL-terminated list @fields, unless @key already has a row. */
void explain_lookup_add(GTree *rows, const char *key, const char *const *fields);

[[nodiscard]] bool explain_lookup_write(GTree *rows, const char *dir, const char *name,
					GError **error);

[[nodiscard]] GMappedFile *explain_lookup_open(const char *dir, const char *name, GError **error);

/* Returns the first field of the row with @key, or NULL if there is no such row. */
const char *explain_lookup_find(GMappedFile *table, const char *key);

/* Skips @count fields, starting at @field, and returns the field that comes next in the row. */
const char *explain_lookup_field(const char *field, unsigned int count);

#endif
