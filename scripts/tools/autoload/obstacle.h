/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An obstacle keeps modprobe from loading a module whose alias matches. An obstacle is a blacklist
 * line, an install line or a missing module.
 */
#ifndef MODLAB_AUTOLOAD_OBSTACLE_H
#define MODLAB_AUTOLOAD_OBSTACLE_H

#include "scripts/tools/autoload/lookup.h"

/* Returns the obstacle for the module of @alias, or NULL. A built-in module never has one. */
struct diagnostic *autoload_diagnose_obstacle(const struct module_index *index,
					      const struct module_alias *alias);

/* Returns the first of @aliases whose module has no obstacle, or NULL. */
const struct module_alias *autoload_first_loadable(const struct module_index *index,
						   const GPtrArray *aliases);

/* Returns a diagnostic if modprobe runs an install line instead of loading @module, or NULL. */
struct diagnostic *autoload_diagnose_install_line(const struct module_index *index,
						  const char *module);

#endif
