/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Starting a workspace from a copy of another. To ccache, one changed option changes every file,
 * whereas Kbuild knows which files it affects.
 */
#ifndef MODLAB_KERNEL_SEED_H
#define MODLAB_KERNEL_SEED_H

#include "scripts/lib/base/error.h"

#define WORKSPACE_KIND "build"
#define WORKSPACE_LINKS "tree"

/* Does nothing unless the workspace in @dir is new. @names is as for kernel_kbuild_open(). */
[[nodiscard]] bool kernel_seed_workspace(const char *dir, const char *const *names, GError **error);

#endif
