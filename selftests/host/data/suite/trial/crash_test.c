// SPDX-License-Identifier: GPL-2.0
/* Cases that harm the kernel. They need the option -m mischief.c. */
#include <sys/reboot.h>

#include "selftests/lib/case.h"

PROGRAM_NEEDS(.sets = "demo");

static void load_and_unload(struct __test_metadata *_metadata, const char *params)
{
	ASSERT_RET(0, module_load("mischief", params));
	ASSERT_RET(0, module_unload("mischief"));
}

CASE(comes_before)
{
	load_and_unload(_metadata, "");
}

CASE(oopses)
{
	load_and_unload(_metadata, "oops");
}

CASE(powers_off)
{
	EXPECT_EQ(0, reboot(RB_POWER_OFF));
}

CASE(warns)
{
	load_and_unload(_metadata, "warn");
}

CASE(comes_after)
{
	load_and_unload(_metadata, "");
}

CASE(warns_as_declared, .warns = "mischief was asked to warn")
{
	load_and_unload(_metadata, "warn");
}

CASE(only_talks)
{
	load_and_unload(_metadata, "talk");
}

CASE(warns_beyond_what_it_declares, .warns = "mischief was asked to warn")
{
	load_and_unload(_metadata, "warn other");
}

CASE(declares_what_is_only_said, .warns = "mischief was asked to warn")
{
	load_and_unload(_metadata, "talk other");
}

CASE(warns_beside_a_known_bug, .known_bug = "one is not two")
{
	load_and_unload(_metadata, "other");
	EXPECT_EQ(1, 2);
}

CASE(warns_before_its_crash, .crashes = "kernel BUG at")
{
	load_and_unload(_metadata, "other oops");
}

CASE(crashes_as_declared, .crashes = "kernel BUG at")
{
	load_and_unload(_metadata, "oops");
}

CASE(does_not_crash_as_declared, .crashes = "kernel BUG at")
{
	load_and_unload(_metadata, "");
}

CASES_MAIN
