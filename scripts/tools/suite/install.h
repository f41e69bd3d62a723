/* SPDX-License-Identifier: GPL-2.0 */
/* Installs the collections as a standard kselftest tree, for the kernel's run_kselftest.sh. */
#ifndef MODLAB_SUITE_INSTALL_H
#define MODLAB_SUITE_INSTALL_H

#include "scripts/tools/suite/catalog.h"

/* Succeeds if @dir does not exist, is empty, or holds an earlier installation. */
[[nodiscard]] bool suite_install_check_dir(const char *dir, GError **error);

/* Installs each program that has a case in @catalog, and its test modules, built for @kernel. */
[[nodiscard]] bool suite_install(const struct catalog *catalog, const struct kernel *kernel,
				 const char *dir, GError **error);

#endif
