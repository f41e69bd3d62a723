// SPDX-License-Identifier: GPL-2.0
/* Parameters on the kernel command line. The built-in and loadable cases use the same line. */
#include <errno.h>

#include "boot_log.h"
#include "selftests/lib/case.h"

#define NAME "demo_params"

PROGRAM_NEEDS(.boot = "demo_params.whom=boot demo-params.ports=80,443 demo_params.count=256 "
		      "demo_params.volume=7 demo_params.unheard_of=1 demo_unwind.fail=0");

CASE(are_set_before_init, .builtin = true)
{
	boot_log_open();
	EXPECT_LOG(NAME ": Hello, boot ");
	EXPECT_STREQ("boot", module_param_text(NAME, "whom"));
	EXPECT_TRUE(file_exists("/sys/kernel/demo_unwind"));
}

/* A setter therefore cannot rely on anything that an initcall sets up. */
CASE(setter_runs_before_every_level, .builtin = true)
{
	boot_log_open();
	EXPECT_LOG_ORDER(NAME ": volume set to 7\n", "builtin_levels: early_initcall\n");
}

CASE(dash_stands_for_underscore, .builtin = true)
{
	EXPECT_STREQ("80,443", module_param_text(NAME, "ports"));
}

/* For a loadable module, the same value would make the load fail. */
CASE(bad_value_keeps_the_default, .builtin = true)
{
	boot_log_open();
	EXPECT_LOG_ORDER("Booting kernel: `256' invalid for parameter `demo_params.count'",
			 NAME ": Hello, boot (1 of 1)\n");
}

/* The kernel assumes that the name is meant for a module that modprobe will load. */
CASE(unknown_name_is_silent, .builtin = true)
{
	boot_log_open();
	ASSERT_LOG("unheard_of");
	EXPECT_EQ(klog_count("ommand line: "), klog_count("unheard_of"));
}

CASE(can_be_written_later, .builtin = true, .own_boot = true)
{
	EXPECT_RET(0, module_param_write(NAME, "volume", "70"));
	EXPECT_LOG(NAME ": volume set to 70\n");
	EXPECT_RET(-EINVAL, module_param_write(NAME, "volume", "101"));
	EXPECT_STREQ("70", module_param_text(NAME, "volume"));
}

CASE(loader_ignores_the_command_line, .sets = "demo", .config = "MODULE_UNLOAD")
{
	ASSERT_RET(0, module_load(NAME, ""));
	EXPECT_STREQ("world", module_param_text(NAME, "whom"));
	ASSERT_RET(0, module_unload(NAME));
}

CASE(modprobe_passes_the_command_line_on, .guest_only = true, .sets = "demo",
     .config = "MODULE_UNLOAD")
{
	ASSERT_EQ(0, RUN("modprobe", "demo_unwind"));
	EXPECT_STREQ("N", module_param_text("demo_unwind", "fail"));
	ASSERT_RET(0, module_unload("demo_unwind"));
}

CASES_MAIN
