/* SPDX-License-Identifier: GPL-2.0 */
/* Running an untrusted makefile inside bubblewrap. */
#ifndef MODLAB_MODBUILD_SANDBOX_H
#define MODLAB_MODBUILD_SANDBOX_H

#include "scripts/lib/modbuild/make.h"

/* Whether the original folder of @source is visible in the sandbox, read-only, for git. */
bool modbuild_sandbox_shows_git(const struct module_source *source);

/*
 * Like process_run() with merge_stderr, but with no network and with limits on memory and output.
 * The program sees only the system's programs, the kernel's headers, and a copy of the workspace in
 * memory. The .ko and .mod files that it makes are copied out to make->dir.
 */
[[nodiscard]] bool modbuild_sandbox_run(const struct module_make *make,
					const struct process *process,
					struct process_result *result, GError **error);

#endif
