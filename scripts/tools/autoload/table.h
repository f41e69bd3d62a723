/* SPDX-License-Identifier: GPL-2.0 */
/* From an alias back to the source that it was made of. */
#ifndef MODLAB_AUTOLOAD_TABLE_H
#define MODLAB_AUTOLOAD_TABLE_H

#include "scripts/tools/autoload/index.h"

/* "edu_ids[0], by MODULE_DEVICE_TABLE(pci, edu_ids)", or "MODULE_ALIAS()". */
char *autoload_table_origin(const struct ko *ko, const char *alias);

/* The name of its first device table for @bus, or NULL. */
const char *autoload_table_for_bus(const struct ko *ko, const char *bus);

/* Appends lines that tell where @alias came from, and what else bears on loading its module. */
void autoload_alias_add_details(const struct module_index *index, const struct alias *alias,
				GPtrArray *lines);

#endif
