/* SPDX-License-Identifier: GPL-2.0 */
/* Checking many modules at once, each in guests of its own. */
#ifndef MODLAB_CHECK_CHECK_H
#define MODLAB_CHECK_CHECK_H

#include "scripts/lib/lab/options.h"
#include "scripts/tools/check/finding.h"

/* Lists are NULL-terminated, or NULL. All but the modules may be left out. */
struct check_request {
	const char *const *modules;
	const char *params;
	const char *const *devices;
	const char *script_text; /* runs in the guest while the module is loaded */
	bool no_sandbox;
};

/* Returns a struct checked for each module, in the order given. A folder may hold several. */
[[nodiscard]] GPtrArray *check_modules(const struct kernel *kernel, const struct options *options,
				       const struct check_request *request, GError **error);

#endif
