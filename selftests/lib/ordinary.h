/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which cases may run on an ordinary system: one that is not a throw-away guest, was not
 * prepared for the cases, and must keep working after them.
 */
#ifndef MODLAB_SELFTESTS_ORDINARY_H
#define MODLAB_SELFTESTS_ORDINARY_H

#include "selftests/lib/needs.h"

/* Returns the reason to skip a case on such a system, or NULL if the case may run. */
const char *ordinary_skip_reason(const struct needs *needs);

#endif
