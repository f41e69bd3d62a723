/* SPDX-License-Identifier: GPL-2.0 */
/* A sorted table in a file, which is mapped and searched without being parsed. */
#ifndef MODLAB_EXPLAIN_LOOKUP_H
#define MODLAB_EXPLAIN_LOOKUP_H

#include "scripts/base/error.h"

/* Rows on their way to a file. */
GTree *lookup_rows_new(void);

/* Adds a row of NULL-terminated @fields, unless @key has one. */
void lookup_add(GTree *rows, const char *key, const char *const *fields);

[[nodiscard]] bool lookup_write(GTree *rows, const char *dir, const char *name, GError **error);

[[nodiscard]] GMappedFile *lookup_open(const char *dir, const char *name, GError **error);

/* The row's first field, or NULL. */
const char *lookup_find(GMappedFile *table, const char *key);

/* The field that is @count after @field. */
const char *lookup_field(const char *field, unsigned int count);

#endif
