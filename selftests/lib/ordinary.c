// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/layout.h"
#include "selftests/lib/module.h"
#include "selftests/lib/ordinary.h"
#include "selftests/lib/system.h"

static bool refuses_unsigned_modules(void)
{
	const char *lockdown = file_text("/sys/kernel/security/lockdown");

	return !strcmp(module_param_text("module", "sig_enforce"), "Y") ||
	       !strcmp(file_text("/proc/sys/kernel/modules_disabled"), "1") ||
	       (strchr(lockdown, '[') && !strstr(lockdown, "[none]"));
}

const char *ordinary_skip_reason(const struct needs *needs)
{
	const char *built_for = file_text(format("%s/" LAYOUT_RELEASE, suite_dir()));
	static char reason[256];

	if (strcmp(built_for, kernel_release()))
		return format("needs the kernel that its modules were built for, %s", built_for);
	if (!needs_met(needs, kernel_under_test(), reason, sizeof(reason)))
		return reason;
	if (geteuid())
		return "needs root";
	if (refuses_unsigned_modules())
		return "needs a system that loads unsigned modules";
	if (needs_own_boot(needs) || needs->taints || needs->known_bug)
		return "needs a throw-away guest: it cannot be undone";
	if (needs->builtin || needs->boot || needs->userspace || needs->devices ||
	    needs->kernel_modules || needs->guest_only)
		return "needs a guest that was set up for it";
	if (needs->slow)
		return "is slow";
	return NULL;
}
