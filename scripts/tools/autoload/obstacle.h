/* SPDX-License-Identifier: GPL-2.0 */
/* What keeps modprobe from loading a module that it has found. */
#ifndef MODLAB_AUTOLOAD_OBSTACLE_H
#define MODLAB_AUTOLOAD_OBSTACLE_H

#include "scripts/tools/autoload/diagnosis.h"

/* NULL if the module of @alias is built in, or if modprobe would hand it to the kernel. */
struct diagnosis *autoload_diagnose_obstacle(const struct module_index *index,
					     const struct alias *alias);

/* The first of @aliases that has no obstacle, or NULL. */
const struct alias *autoload_obstacle_first_clear(const struct module_index *index,
						  const GPtrArray *aliases);

/* For a module that was not loaded: NULL unless an install line took the place of loading it. */
struct diagnosis *autoload_diagnose_install_line(const struct module_index *index,
						 const char *module);

#endif
