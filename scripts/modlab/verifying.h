/* SPDX-License-Identifier: GPL-2.0 */
/* Putting explain's question to the real loader. */
#ifndef MODLAB_MODLAB_VERIFYING_H
#define MODLAB_MODLAB_VERIFYING_H

#include "scripts/explain/explain.h"
#include "scripts/modlab/command.h"

/* Gives each verdict its trial: a fresh guest loads the file's needs, then the file with @params. */
[[nodiscard]] bool verify_verdicts(const struct kernel *kernel, const struct options *options,
				   const char *params, GPtrArray *verdicts, GError **error);

#endif
