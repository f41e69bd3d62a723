/* SPDX-License-Identifier: GPL-2.0 */
/* Running someone else's Makefile inside bubblewrap. */
#ifndef MODLAB_MODBUILD_SANDBOX_H
#define MODLAB_MODBUILD_SANDBOX_H

#include "scripts/lib/base/process.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/modsource/source.h"

/* Whether the sandbox shows the folder of @source itself, read-only, so that git can read it. */
bool modbuild_sandbox_shows_git(const struct module_source *source);

/*
 * As process_run() with merge_stderr, but with no network and with limits on memory and output.
 * The program sees the system's programs, @kernel's headers and a copy of @work in memory. Of what
 * it makes there, the .ko and .mod files are brought back, to the top of its cwd.
 */
[[nodiscard]] bool modbuild_sandbox_run(const struct kernel *kernel,
					const struct module_source *source, const char *work,
					const struct process *process,
					struct process_result *result, GError **error);

#endif
