// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/klog.h"
#include "selftests/lib/module.h"
#include "selftests/lib/system.h"
#include "watch.h"

static int watch_fd = -1;

void watch_start(void)
{
	int result = module_load("probe_watch", "");

	if (result)
		case_broken("cannot load probe_watch: %s", result_name(result));
	watch_fd = open(PROBE_WATCH_DEVICE, O_RDONLY | O_CLOEXEC);
	if (watch_fd < 0)
		case_broken("cannot open " PROBE_WATCH_DEVICE ": %m");
	klog_mark();
}

void watch_stop(void)
{
	/* If the unload fails, the supervisor reports the leftover module as the case's failure. */
	close(watch_fd);
	module_unload("probe_watch");
}

struct probe_call watch_call(enum probe_operation operation, __u64 number, const char *text)
{
	struct probe_call call = { .number = number };

	snprintf(call.text, sizeof(call.text), "%s", text ?: "");
	if (ioctl(watch_fd, PROBE_IOCTL(operation), &call))
		case_broken("probe_watch refused operation %d: %m", operation);
	return call;
}

const char *watch_text(enum probe_operation operation, __u64 address)
{
	return format("%s", watch_call(operation, address, NULL).text);
}
