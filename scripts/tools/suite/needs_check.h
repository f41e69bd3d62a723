/* SPDX-License-Identifier: GPL-2.0 */
/* Finding needs that are written wrongly, and so would skip or excuse a case without a word. */
#ifndef MODLAB_SUITE_NEEDS_CHECK_H
#define MODLAB_SUITE_NEEDS_CHECK_H

#include "scripts/lib/base/error.h"
#include "selftests/lib/needs.h"

/* Fails as STATUS_USAGE. */
[[nodiscard]] bool suite_needs_check(const struct needs *needs, GError **error);

#endif
