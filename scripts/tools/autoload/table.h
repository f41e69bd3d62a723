/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the entry of a module's device table from which modpost made an alias. */
#ifndef MODLAB_AUTOLOAD_TABLE_H
#define MODLAB_AUTOLOAD_TABLE_H

#include "scripts/tools/autoload/index.h"

/* Returns a text such as "edu_ids[0], by MODULE_DEVICE_TABLE(pci, edu_ids)" or "MODULE_ALIAS()". */
char *autoload_table_origin(const struct ko *ko, const char *alias);

/* Returns the name of the first device table for @bus in @ko, or NULL. */
const char *autoload_table_for_bus(const struct ko *ko, const char *bus);

/* Adds to @lines the origin of @alias, and its module's dependencies and modprobe.d settings. */
void autoload_alias_add_details(const struct module_index *index, const struct module_alias *alias,
				struct args *lines);

#endif
