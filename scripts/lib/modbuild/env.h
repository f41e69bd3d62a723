/* SPDX-License-Identifier: GPL-2.0 */
/* Which variables of the user's environment reach a module's build. */
#ifndef MODLAB_MODBUILD_ENV_H
#define MODLAB_MODBUILD_ENV_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/modsource/source.h"

/*
 * The variables that Kbuild reads or that the makefiles mention, sorted, as NAME=VALUE. Those that
 * a confined @source must not see are noted there as left out.
 */
char **modbuild_env_named(const struct kernel *kernel, struct module_source *source);

/* All variables, for a build that runs programs which could read any. */
char **modbuild_env_all(const struct kernel *kernel);

#endif
