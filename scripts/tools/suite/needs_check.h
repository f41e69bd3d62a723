/* SPDX-License-Identifier: GPL-2.0 */
/* Finds mistakes in a case's needs. Such a mistake could silently skip a case or hide a failure. */
#ifndef MODLAB_SUITE_NEEDS_CHECK_H
#define MODLAB_SUITE_NEEDS_CHECK_H

#include "scripts/lib/base/error.h"
#include "selftests/lib/needs.h"

/* Fails with STATUS_USAGE at the first mistake. */
[[nodiscard]] bool suite_needs_check(const struct needs *needs, GError **error);

#endif
