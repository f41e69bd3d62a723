/* SPDX-License-Identifier: GPL-2.0 */
/* Linking folders of module source into a kernel, as obj-y. */
#ifndef MODLAB_KERNEL_BUILTIN_H
#define MODLAB_KERNEL_BUILTIN_H

#include "scripts/lib/kernel/kbuild.h"

/* Reads the module sources that @request wants built into the kernel. There might be none. */
[[nodiscard]] GPtrArray *kernel_builtins_read(const struct kernel_request *request, GError **error);

void kernel_builtins_add_to_key(const GPtrArray *builtins, GChecksum *key);

/* Like kernel_kbuild_make(), with @builtins linked in after all of the kernel's own drivers. */
[[nodiscard]] bool kernel_builtins_make(const GPtrArray *builtins, const struct kbuild *kbuild,
					const char *const *args, GError **error);

#endif
