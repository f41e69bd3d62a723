/* SPDX-License-Identifier: GPL-2.0 */
/* Running on a system that was not set up for the cases, and has to live on after them. */
#ifndef MODLAB_SELFTESTS_ORDINARY_H
#define MODLAB_SELFTESTS_ORDINARY_H

#include "selftests/lib/needs.h"

/* The reason to skip a case here, or NULL. */
const char *ordinary_system_lacks(const struct needs *needs);

#endif
