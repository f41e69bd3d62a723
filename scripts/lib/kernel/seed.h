/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting a new workspace as a copy of a similar one. After one config option changes, ccache
 * compiles every file again, but Kbuild compiles only the files that the option affects.
 */
#ifndef MODLAB_KERNEL_SEED_H
#define MODLAB_KERNEL_SEED_H

#include "scripts/lib/base/error.h"

#define WORKSPACE_KIND "build"
#define WORKSPACE_LINKS "tree"

/* Does nothing unless the workspace in @dir is new. @names is as for kernel_kbuild_open(). */
[[nodiscard]] bool kernel_seed_workspace(const char *dir, const char *const *names, GError **error);

#endif
