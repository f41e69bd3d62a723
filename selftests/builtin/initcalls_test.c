// SPDX-License-Identifier: GPL-2.0
/* When init functions run, and what the kernel does with their results, built in and loadable. */
#include <errno.h>

#include "boot_log.h"
#include "selftests/lib/case.h"

#define BUILT_IN .builtin = true
#define LOADABLE .sets = "demo builtin", .config = "MODULE_UNLOAD"

#define LEVEL(macro) "builtin_levels: " macro "\n"
#define HELLO "hello: Hello, world\n"

CASE(levels_run_in_order, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER(LEVEL("early_initcall"), LEVEL("pure_initcall"), LEVEL("core_initcall"),
			 LEVEL("core_initcall_sync"), LEVEL("postcore_initcall"),
			 LEVEL("postcore_initcall_sync"), LEVEL("arch_initcall"),
			 LEVEL("arch_initcall_sync"), LEVEL("subsys_initcall"),
			 LEVEL("subsys_initcall_sync"), LEVEL("fs_initcall"),
			 LEVEL("fs_initcall_sync"), LEVEL("rootfs_initcall"),
			 LEVEL("device_initcall"), LEVEL("device_initcall_sync"),
			 LEVEL("late_initcall"), LEVEL("late_initcall_sync"));
	EXPECT_EQ(17, klog_count("builtin_levels: "));
}

CASE(levels_end_before_user_space, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER(LEVEL("late_initcall_sync"), "as init process");
}

CASE(early_level_precedes_other_cpus, BUILT_IN, .config = "SMP")
{
	boot_log_open();
	EXPECT_LOG_ORDER(LEVEL("early_initcall"), "smp: Bringing up secondary CPUs",
			 LEVEL("pure_initcall"));
}

CASE(module_init_is_the_device_level, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER(LEVEL("rootfs_initcall"), HELLO, LEVEL("device_initcall_sync"));
}

/* This is the order of the Kbuild files, and not that of the names. */
CASE(link_order_decides_within_a_level, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER(HELLO, "demo_params: ", "demo_unwind: ", "demo_permanent: ",
			 "demo_consumer: ", "demo_proprietary: ", LEVEL("device_initcall"),
			 "builtin_unchecked: ");
}

CASE(level_beats_link_order, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER(LEVEL("subsys_initcall_sync"),
			 "builtin_fs_level: ", LEVEL("fs_initcall_sync"), HELLO);
}

CASE(level_means_nothing_when_loadable, LOADABLE)
{
	ASSERT_RET(0, module_load("hello", ""));
	ASSERT_RET(0, module_load("builtin_fs_level", ""));
	EXPECT_LOG_ORDER(HELLO, "builtin_fs_level: THIS_MODULE is builtin_fs_level\n");
	ASSERT_RET(0, module_unload("builtin_fs_level"));
	ASSERT_RET(0, module_unload("hello"));
}

/* Only the module's own messages show the failure. A loadable module's error goes to insmod. */
CASE(failure_does_not_stop_the_boot, BUILT_IN)
{
	boot_log_open();
	EXPECT_LOG_ORDER("demo_unwind: the self-test failed: -5\n", "demo_unwind: freed the buffer",
			 "demo_permanent: ", "as init process");
	EXPECT_NO_LOG("returned -5");
	EXPECT_FALSE(file_exists("/sys/kernel/demo_unwind"));
}

/* The loader would remove a failed module from sysfs, but nothing removes a built-in one. */
CASE(failed_module_stays_in_sysfs, BUILT_IN)
{
	EXPECT_STREQ("Y", module_param_text("demo_unwind", "fail"));
}

#define DEBUGGED .boot = "initcall_debug log_buf_len=1M", .config = "KALLSYMS"

/* With LTO, an initcall is a stub whose name is the function's name with a prefix and a suffix. */
static const char *initcall_name(const char *function)
{
	return format(kernel_config("LTO_CLANG") ? "_%s6+0x" : " %s+0x", function);
}

CASE(debug_shows_each_call, BUILT_IN, DEBUGGED)
{
	boot_log_open();
	EXPECT_LOG_ORDER(initcall_name("hello_init"), "\n" HELLO "initcall",
			 initcall_name("hello_init"), " returned 0 after ",
			 initcall_name("demo_params_init"));
}

CASE(debug_shows_a_failure, BUILT_IN, DEBUGGED)
{
	boot_log_open();
	EXPECT_LOG_ORDER("demo_unwind: freed the buffer\ninitcall",
			 initcall_name("demo_unwind_init"), " returned -5 after ",
			 initcall_name("demo_permanent_init"));
}

CASE(debug_names_a_loadable_module, .sets = "demo", DEBUGGED)
{
	ASSERT_RET(-EIO, module_load("demo_unwind", ""));
	EXPECT_LOG_ORDER("calling  ", "[demo_unwind] @ ", "[demo_unwind] returned -5 after ");
}

/* A .ko has two names for the function, and kallsyms may give either. */
#define BLACKLISTED .boot = "initcall_blacklist=hello_init,init_module"

CASE(blacklist_skips_one_call, BUILT_IN, BLACKLISTED, .config = "KALLSYMS !LTO_CLANG")
{
	boot_log_open();
	EXPECT_NO_LOG(HELLO);
	EXPECT_LOG("demo_params: Hello");
}

CASE(blacklist_misses_an_lto_stub, BUILT_IN, BLACKLISTED, .config = "KALLSYMS LTO_CLANG")
{
	boot_log_open();
	EXPECT_LOG(HELLO);
}

CASE(blacklist_refuses_a_loadable_module, .sets = "demo", BLACKLISTED, .config = "KALLSYMS")
{
	EXPECT_RET(-EPERM, module_load("hello", ""));
	EXPECT_NO_LOG(HELLO);
	EXPECT_FALSE(module_loaded("hello"));
}

CASES_MAIN
