/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler and the Kbuild programs that a packaged kernel brings into its cache entry. */
#ifndef MODLAB_KERNEL_DISTRO_TOOLS_H
#define MODLAB_KERNEL_DISTRO_TOOLS_H

#include "scripts/lib/apt/apt.h"

/*
 * Adds the compiler that the @headers ask for to @entry, where the kernel's @packages from @apt
 * are unpacked, and makes the headers use it. Headers that name none are left to use the host's.
 */
[[nodiscard]] bool kernel_distro_tools_install(const struct apt *apt, const GPtrArray *packages,
					       const char *entry, const char *headers,
					       GError **error);

/* The compiler in @entry, or NULL if it has none. */
char *kernel_distro_tools_compiler(const char *entry, const struct arch *arch);

#endif
