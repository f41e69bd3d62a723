/* SPDX-License-Identifier: GPL-2.0 */
/* Builds and checks many modules in parallel. Each module gets guests of its own. */
#ifndef MODLAB_CHECK_CHECK_H
#define MODLAB_CHECK_CHECK_H

#include "scripts/lib/lab/options.h"
#include "scripts/tools/check/finding.h"

/* The lists are NULL-terminated. Every member except @modules may be NULL. */
struct check_request {
	const char *const *modules;
	const char *params;
	const char *const *devices;
	const char *script_text; /* runs in the guest while the module is loaded */
	bool no_sandbox;
};

/* Returns a struct check_result for each module, in order. One folder may yield several modules. */
[[nodiscard]] GPtrArray *check_modules(const struct kernel *kernel, const struct options *options,
				       const struct check_request *request, GError **error);

#endif
