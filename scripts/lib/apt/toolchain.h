/* SPDX-License-Identifier: GPL-2.0 */
/* Compilers and binutils: the host's own, or Debian's in the cache. */
#ifndef MODLAB_APT_TOOLCHAIN_H
#define MODLAB_APT_TOOLCHAIN_H

#include "scripts/lib/apt/apt.h"

/* The oldest GCC that compiles the guest's programs and the selftests, which are C23. */
constexpr unsigned int TOOLCHAIN_GCC_C23 = 16;
constexpr unsigned int TOOLCHAIN_GCC_ANY = 0;

/*
 * Returns the text that comes before "gcc" or "strip" in the names of the tools for @arch. If the
 * host has no GCC @oldest_gcc or later for @arch, Debian's GCC is fetched. Do not free the result.
 */
[[nodiscard]] const char *apt_toolchain_prefix(const struct arch *arch, unsigned int oldest_gcc,
					       GError **error);

/* Debian's name for the package of GCC @major that compiles for @arch on this host. */
char *apt_toolchain_package(const struct arch *arch, unsigned int major);

/*
 * Unpacks the NULL-terminated @packages and all that they depend on into a folder of the cache
 * entry @entry, and makes all programs in the entry run with those libraries. @apt must be for the
 * host's architecture, and the packages must include GCC @major for @arch.
 */
[[nodiscard]] bool apt_toolchain_install(const struct apt *apt, const char *const *packages,
					 const struct arch *arch, unsigned int major,
					 const char *entry, GError **error);

/* The path of a @program, such as "pahole", that apt_toolchain_install() has put in @entry. */
char *apt_toolchain_program_in(const char *entry, const char *program);

/* Like apt_toolchain_prefix(), for the tools that apt_toolchain_install() has put in @entry. */
char *apt_toolchain_prefix_in(const char *entry, const struct arch *arch);

/* Returns make's variables for @arch. @llvm is the value of LLVM=, or NULL for GCC. */
char **apt_toolchain_make_args(const struct arch *arch, const char *prefix, const char *llvm);

/* The compiler that Kbuild runs when it is given @make_args. */
char *apt_toolchain_compiler(char **make_args);

#endif
