// SPDX-License-Identifier: GPL-2.0
/* Cases that must not fail the run. */
#include "selftests/lib/case.h"

#define MODPROBE_PATH "/proc/sys/kernel/modprobe"

PROGRAM_NEEDS(.sets = "demo", .config = "MODULES");

CASE(loads_and_unloads, .config = "MODULE_UNLOAD")
{
	ASSERT_RET(0, module_load("hello", ""));
	EXPECT_LOG("Hello, world");
	klog_mark();
	EXPECT_NO_LOG("Hello, world");
	EXPECT_STREQ("live", module_attr("hello", "initstate"));
	EXPECT_RET(-EEXIST, module_load_image("hello", ""));
	ASSERT_RET(0, module_unload("hello"));
	EXPECT_STREQ("<ENOENT>", module_attr("hello", "initstate"));
}

CASE(changes_a_setting, .restores = MODPROBE_PATH)
{
	EXPECT_RET(0, file_write(MODPROBE_PATH, "/changed"));
}

CASE(finds_the_setting_restored)
{
	EXPECT_STREQ("/sbin/modprobe", file_text(MODPROBE_PATH));
}

CASE(taints_as_declared, .taints = "U")
{
	EXPECT_RET(0, file_write("/proc/sys/kernel/tainted", "64"));
}

CASE(never_meets_that_taint)
{
	EXPECT_LACKS("U", kernel_taints());
}

CASE(needs_an_option, .config = "NO_SUCH_OPTION")
{
	ASSERT_TRUE(false);
}

CASE(is_slow, .slow = true)
{
	ASSERT_TRUE(true);
}

CASE(skips_itself)
{
	SKIP(return, "it has its reasons");
}

CASE(meets_a_known_bug, .known_bug = "one is not two")
{
	EXPECT_EQ(1, 2);
}

CASE(leaves_a_module_to_a_known_bug, .known_bug = "it never gets to the unload")
{
	ASSERT_RET(-EINVAL, module_load("hello", ""));
}

CASE(misses_a_known_bug, .known_bug = "one is not one")
{
	EXPECT_FALSE(module_loaded("hello"));
}

CASES_MAIN
