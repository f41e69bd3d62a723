/* SPDX-License-Identifier: GPL-2.0 */
/* Putting explain's question to the real loader. */
#ifndef MODLAB_CLI_VERIFYING_H
#define MODLAB_CLI_VERIFYING_H

#include "scripts/cli/command.h"
#include "scripts/tools/explain/explain.h"

/* Gives each verdict its trial: a fresh guest loads the file's needs, then the file with @params. */
[[nodiscard]] bool cli_verify_verdicts(const struct kernel *kernel, const struct options *options,
				       const char *params, GPtrArray *verdicts, GError **error);

#endif
