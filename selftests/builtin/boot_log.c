// SPDX-License-Identifier: GPL-2.0
#include "boot_log.h"

#include "selftests/lib/klog.h"
#include "selftests/lib/system.h"

void boot_log_open(void)
{
	klog_rewind();
	if (!klog_has("Linux version "))
		case_broken("the log has overflowed; raise CONFIG_LOG_BUF_SHIFT");
}
