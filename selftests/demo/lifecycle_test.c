// SPDX-License-Identifier: GPL-2.0
/* The demo modules about init, exit and tags. */
#include <errno.h>

#include "selftests/lib/case.h"

PROGRAM_NEEDS(.sets = "demo", .config = "MODULE_UNLOAD");

CASE(hello_logs_in_init_and_exit)
{
	ASSERT_RET(0, module_load("hello", ""));
	EXPECT_LOG("hello: Hello, world\n");
	EXPECT_NO_LOG("Goodbye");
	EXPECT_STREQ("live", module_attr("hello", "initstate"));
	EXPECT_STREQ("0", module_attr("hello", "refcnt"));

	ASSERT_RET(0, module_unload("hello"));
	EXPECT_LOG("hello: Goodbye, world\n");
	EXPECT_FALSE(module_loaded("hello"));
	EXPECT_FALSE(file_exists("/sys/module/hello"));
}

CASE(hello_loads_from_memory)
{
	ASSERT_RET(0, module_load_image("hello", ""));
	EXPECT_LOG("hello: Hello, world\n");
	ASSERT_RET(0, module_unload("hello"));
}

CASE(hello_runs_once_per_load)
{
	ASSERT_RET(0, module_load("hello", ""));
	EXPECT_RET(-EEXIST, module_load("hello", ""));
	EXPECT_EQ(1, klog_count("Hello, world"));

	ASSERT_RET(0, module_unload("hello"));
	ASSERT_RET(0, module_load("hello", ""));
	EXPECT_EQ(2, klog_count("Hello, world"));
	ASSERT_RET(0, module_unload("hello"));
}

CASE(hello_loses_its_init_code, .config = "KALLSYMS")
{
	const char *symbols;

	ASSERT_RET(0, module_load("hello", ""));
	EXPECT_STREQ("0", module_attr("hello", "initsize"));
	ASSERT_EQ(0, RUN_OUTPUT(&symbols, "grep", "-F", "[hello]", "/proc/kallsyms"));
	EXPECT_HAS(" cleanup_module\t", symbols);
	EXPECT_LACKS(" init_module\t", symbols);
	ASSERT_RET(0, module_unload("hello"));
}

CASE(info_needs_no_functions)
{
	ASSERT_RET(0, module_load("demo_info", ""));
	EXPECT_LACKS("[permanent]", module_line("demo_info"));
	ASSERT_RET(0, module_unload("demo_info"));
}

CASE(info_shows_its_version)
{
	ASSERT_RET(0, module_load("demo_info", ""));
	EXPECT_STREQ("1.2.3", module_attr("demo_info", "version"));
	EXPECT_LE(20, strspn(module_attr("demo_info", "srcversion"), "0123456789ABCDEF"));
	ASSERT_RET(0, module_unload("demo_info"));
}

CASE(info_alias_is_for_modprobe_alone, .guest_only = true)
{
	ASSERT_EQ(0, RUN("modprobe", "demo-nickname"));
	EXPECT_TRUE(module_loaded("demo_info"));
	EXPECT_RET(-ENOENT, module_unload("demo-nickname"));
	ASSERT_RET(0, module_unload("demo_info"));
}

CASE(unwind_undoes_its_steps_in_reverse)
{
	ASSERT_RET(-EIO, module_load("demo_unwind", ""));
	EXPECT_LOG_ORDER("demo_unwind: allocated the buffer\n",
			 "demo_unwind: created /sys/kernel/demo_unwind\n",
			 "demo_unwind: the self-test failed: -5\n",
			 "demo_unwind: removed /sys/kernel/demo_unwind\n",
			 "demo_unwind: freed the buffer\n");

	/* If the exit function had run, it would have freed the buffer again. */
	EXPECT_EQ(1, klog_count("freed the buffer"));
	EXPECT_FALSE(file_exists("/sys/kernel/demo_unwind"));
	EXPECT_FALSE(file_exists("/sys/module/demo_unwind"));
}

CASE(unwind_loads_after_a_failure)
{
	ASSERT_RET(-EIO, module_load("demo_unwind", ""));
	klog_mark();
	ASSERT_RET(0, module_load("demo_unwind", "fail=0"));
	EXPECT_TRUE(file_exists("/sys/kernel/demo_unwind"));
	EXPECT_NO_LOG("freed the buffer");

	ASSERT_RET(0, module_unload("demo_unwind"));
	EXPECT_LOG("freed the buffer");
	EXPECT_FALSE(file_exists("/sys/kernel/demo_unwind"));
}

CASE(permanent_cannot_be_removed, .leaves_modules = true)
{
	ASSERT_RET(0, module_load("demo_permanent", ""));
	EXPECT_LOG("demo_permanent: here until the next boot\n");
	EXPECT_HAS("[permanent]", module_line("demo_permanent"));
	EXPECT_RET(-EBUSY, module_unload("demo_permanent"));
	EXPECT_STREQ("live", module_attr("demo_permanent", "initstate"));
}

CASES_MAIN
