/* SPDX-License-Identifier: GPL-2.0 */
/* Which variables of the user's environment reach a module's build. */
#ifndef MODLAB_MODBUILD_ENV_H
#define MODLAB_MODBUILD_ENV_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/modsource/source.h"

/*
 * Returns the variables that Kbuild reads or that the makefiles mention, sorted, as NAME=VALUE. For
 * a confined @source, it omits the variables that might hold a secret. If the build needs such a
 * variable, source->left_out gets its name.
 */
char **modbuild_env_named(const struct kernel *kernel, struct module_source *source);

/* Returns all variables but those in NEVER_PASSED, for a build that runs its own programs. */
char **modbuild_env_all(const struct kernel *kernel);

#endif
