// SPDX-License-Identifier: GPL-2.0
#include "boot_log.h"

#include <string.h>

#include "selftests/lib/klog.h"
#include "selftests/lib/system.h"

void boot_log_open(void)
{
	klog_rewind();
	if (!klog_has("Linux version "))
		case_broken("the log has overflowed; raise CONFIG_LOG_BUF_SHIFT");
}

const char *log_out_of_order(const char *const *pieces)
{
	const char *rest = klog_text();

	for (; *pieces; pieces++) {
		rest = strstr(rest, *pieces);
		if (!rest)
			return *pieces;
		rest += strlen(*pieces);
	}
	return "";
}
