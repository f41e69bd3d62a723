/* SPDX-License-Identifier: GPL-2.0 */
/* Which variables of the user's environment reach a module's build. */
#ifndef MODLAB_MODBUILD_ENV_H
#define MODLAB_MODBUILD_ENV_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/modsource/source.h"

/*
 * Returns the variables that Kbuild reads or that the makefiles mention, sorted, as NAME=VALUE. A
 * confined @source does not get those that may hold a secret; they go in source->left_out.
 */
char **modbuild_env_named(const struct kernel *kernel, struct module_source *source);

/* Returns every variable that may be passed on, for a build that runs programs of its own. */
char **modbuild_env_all(const struct kernel *kernel);

#endif
