/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler and the Kbuild programs that a packaged kernel brings into its cache entry. */
#ifndef MODLAB_KERNEL_DISTRO_TOOLS_H
#define MODLAB_KERNEL_DISTRO_TOOLS_H

#include "scripts/lib/apt/apt.h"

/*
 * @entry holds the kernel's unpacked @packages, which came from @apt. Adds to @entry the compiler
 * that the kernel headers in the folder @headers ask for, and makes Kbuild use that compiler. If
 * the headers name no compiler, nothing changes, and Kbuild uses the host's.
 */
[[nodiscard]] bool kernel_distro_tools_install(const struct apt *apt, const GPtrArray *packages,
					       const char *entry, const char *headers,
					       GError **error);

/* The compiler in @entry, or NULL if it has none. */
char *kernel_distro_tools_compiler(const char *entry, const struct arch *arch);

#endif
