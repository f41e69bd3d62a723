// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/module_sandbox.h"

bool module_sandbox_run(const struct kernel *kernel, const char *work,
			const struct process *process, struct process_result *result,
			GError **error)
{
	return fail(error, STATUS_UNTESTABLE, "the build sandbox cannot start\nUse --no-sandbox.");
}
