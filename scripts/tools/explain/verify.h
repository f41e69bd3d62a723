/* SPDX-License-Identifier: GPL-2.0 */
/* Checks explain's predictions against the real kernel. */
#ifndef MODLAB_EXPLAIN_VERIFY_H
#define MODLAB_EXPLAIN_VERIFY_H

#include "scripts/lib/lab/lab.h"
#include "scripts/tools/explain/explain.h"

/*
 * Sets each verdict's @trial. A fresh guest loads the dependencies, and then the file with @params.
 */
[[nodiscard]] bool explain_verify(const struct kernel *kernel, const struct options *options,
				  const char *params, GPtrArray *verdicts, GError **error);

#endif
