// SPDX-License-Identifier: GPL-2.0
/* Cases on a host that is too busy to run their guest. */
#include <sys/stat.h>

#include "selftests/lib/case.h"
#include "selftests/lib/layout.h"

PROGRAM_NEEDS(.sets = "demo");

CASE(host_tells_the_lost_time)
{
	const char *answer;

	ASSERT_EQ(0, RUN_OUTPUT(&answer, "ask-host", REQUEST_LOST_TIME));
	EXPECT_LT(0, strlen(answer));
	EXPECT_EQ(strlen(answer), strspn(answer, "0123456789"));
}

/* The stand-in answers that the guest has lost all the time since it booted. */
CASE(lost_time_does_not_count, .timeout_s = 2, .own_boot = true)
{
	const char *path;

	ASSERT_EQ(0, RUN_OUTPUT(&path, "which", "ask-host"));
	ASSERT_RET(0, file_write("/tmp/stand-in", "#!/bin/sh\n"
						  "read -r up idle </proc/uptime\n"
						  "echo \"${up%.*}${up#*.}0\"\n"));
	ASSERT_EQ(0, chmod("/tmp/stand-in", 0755));
	ASSERT_EQ(0, RUN("ln", "-sf", "/tmp/stand-in", path));
	EXPECT_EQ(0, sleep(3));
}

CASES_MAIN
