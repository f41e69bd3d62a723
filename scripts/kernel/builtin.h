/* SPDX-License-Identifier: GPL-2.0 */
/* Linking folders of module source into a kernel, as obj-y. */
#ifndef MODLAB_KERNEL_BUILTIN_H
#define MODLAB_KERNEL_BUILTIN_H

#include "scripts/kernel/kbuild.h"

struct builtins;

/* Reads what @request asks to have linked in. */
struct builtins *builtins_read(const struct kernel_request *request, GError **error);
void builtins_free(struct builtins *builtins);

typedef struct builtins builtin_set;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(builtin_set, builtins_free)

void builtins_add_to_key(const struct builtins *builtins, GChecksum *key);

/* Makes them part of the next build, to be linked after all of the kernel's own drivers. */
bool builtins_stage(const struct builtins *builtins, const struct kbuild *kbuild, GError **error);

#endif
