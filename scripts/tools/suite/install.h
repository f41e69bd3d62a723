/* SPDX-License-Identifier: GPL-2.0 */
/* The collections as a standard kselftest tree, for the stock run_kselftest.sh. */
#ifndef MODLAB_SUITE_INSTALL_H
#define MODLAB_SUITE_INSTALL_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/tools/suite/catalog.h"

/* Fails unless @dir is missing, empty or an earlier installation. */
[[nodiscard]] bool suite_install_check_dir(const char *dir, GError **error);

/* Installs each program that has a case in @catalog, with its fixtures built for @kernel. */
[[nodiscard]] bool suite_install(const struct catalog *catalog, const struct kernel *kernel,
				 const char *dir, GError **error);

#endif
