/* SPDX-License-Identifier: GPL-2.0 */
/* The complete check of one module: it is loaded, used, unloaded and loaded again. */
#ifndef MODLAB_CHECK_LIFECYCLE_H
#define MODLAB_CHECK_LIFECYCLE_H

#include "scripts/tools/check/run.h"

/* Fills in plan->tested->result. A bug in the module is a finding there, not an error. */
[[nodiscard]] bool check_lifecycle(const struct check_plan *plan, GError **error);

#endif
