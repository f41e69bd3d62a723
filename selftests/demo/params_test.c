// SPDX-License-Identifier: GPL-2.0
/* The parameters of the demo module demo_params. */
#include <errno.h>

#include "selftests/lib/case.h"

#define NAME "demo_params"
#define PARAMETERS "/sys/module/" NAME "/parameters"

PROGRAM_NEEDS(.sets = "demo", .config = "MODULE_UNLOAD");

CASE(defaults)
{
	ASSERT_RET(0, module_load(NAME, ""));
	EXPECT_LOG(NAME ": Hello, world (1 of 1)\n");
	EXPECT_STREQ("world", module_param_text(NAME, "whom"));
	EXPECT_STREQ("", module_param_text(NAME, "ports"));
	EXPECT_STREQ("50", module_param_text(NAME, "volume"));
	ASSERT_RET(0, module_unload(NAME));
	EXPECT_LOG(NAME ": Goodbye, world\n");
}

CASE(are_set_before_init)
{
	ASSERT_RET(0, module_load(NAME, "whom=\"the class\" count=2 ports=80,443 volume=7"));
	EXPECT_LOG_ORDER("demo_params: volume set to 7\n",
			 "demo_params: Hello, the class (1 of 2)\n",
			 "demo_params: Hello, the class (2 of 2)\n", "demo_params: port 80\n",
			 "demo_params: port 443\n");
	EXPECT_STREQ("80,443", module_param_text(NAME, "ports"));
	ASSERT_RET(0, module_unload(NAME));
}

CASE(bad_value_refuses_the_load)
{
	EXPECT_RET(-ERANGE, module_load(NAME, "count=256"));
	EXPECT_LOG("`256' invalid for parameter `count'");
	EXPECT_RET(-EINVAL, module_load(NAME, "ports=1,2,3,4,5"));
	EXPECT_RET(-EINVAL, module_load(NAME, "volume=101"));
	EXPECT_NO_LOG("Hello");
}

CASE(mode_0_has_no_file)
{
	ASSERT_RET(0, module_load(NAME, "quiet"));
	EXPECT_NO_LOG("Hello");
	EXPECT_STREQ("count farewell ports volume whom", file_list(PARAMETERS));
	ASSERT_RET(0, module_unload(NAME));
}

CASE(read_only_even_for_root)
{
	ASSERT_RET(0, module_load(NAME, ""));
	EXPECT_EQ(0444, file_mode(PARAMETERS "/count"));
	EXPECT_RET(-EACCES, module_param_write(NAME, "count", "3"));
	EXPECT_STREQ("1", module_param_text(NAME, "count"));
	ASSERT_RET(0, module_unload(NAME));
}

CASE(write_changes_the_variable)
{
	ASSERT_RET(0, module_load(NAME, ""));
	EXPECT_RET(0, module_param_write(NAME, "farewell", "N"));
	ASSERT_RET(0, module_unload(NAME));
	EXPECT_NO_LOG("Goodbye");
}

CASE(setter_vets_writes)
{
	ASSERT_RET(0, module_load(NAME, ""));
	EXPECT_RET(0, module_param_write(NAME, "volume", "100\n"));
	EXPECT_LOG(NAME ": volume set to 100\n");

	EXPECT_RET(-EINVAL, module_param_write(NAME, "volume", "101\n"));
	EXPECT_STREQ("100", module_param_text(NAME, "volume"));
	EXPECT_EQ(1, klog_count("volume set"));
	ASSERT_RET(0, module_unload(NAME));
}

CASES_MAIN
