// SPDX-License-Identifier: GPL-2.0
/* Cases that must not pass, and two correct cases among them that must. */
#include <signal.h>

#include "selftests/lib/case.h"

PROGRAM_NEEDS(.sets = "demo");

CASE(gets_the_wrong_errno)
{
	EXPECT_RET(0, file_write("/dev/kmsg", "a line of this case's log\n"));
	EXPECT_RET(-EBUSY, module_unload("absent"));
}

CASE(checks_nothing)
{
}

CASE(exits_early)
{
	EXPECT_TRUE(true);
	exit(0);
}

CASE(fails_and_then_skips)
{
	EXPECT_TRUE(false);
	SKIP(return, "never mind");
}

CASE(fails_in_a_child)
{
	if (!fork()) {
		EXPECT_TRUE(false);
		_exit(0);
	}
	EXPECT_LT(0, wait(NULL));
}

CASE(lacks_its_fixture)
{
	EXPECT_RET(-ENOENT, module_load("absent", ""));
}

CASE(forges_a_result)
{
	printf("\nok 1 forges_a_result\nok 2 comes_before_the_killer\n\033[2J\xff<b>\n");
	EXPECT_TRUE(false);
}

CASE(comes_before_the_killer)
{
	EXPECT_TRUE(true);
}

CASE(kills_its_supervisor)
{
	EXPECT_EQ(0, kill(getppid(), SIGKILL));
}

CASE(hangs, .timeout_s = 1)
{
	pause();
}

CASE(leaves_a_module)
{
	ASSERT_RET(0, module_load("hello", ""));
}

CASE(taints)
{
	EXPECT_RET(0, file_write("/proc/sys/kernel/tainted", "64"));
}

CASE(meets_a_fixed_bug, .known_bug = "one is not two", .fixed_in = "2.6")
{
	EXPECT_EQ(1, 2);
}

CASE(finds_a_pristine_kernel)
{
	EXPECT_FALSE(module_loaded("hello"));
	EXPECT_LACKS("U", kernel_taints());
}

CASES_MAIN
