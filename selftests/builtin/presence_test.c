// SPDX-License-Identifier: GPL-2.0
/* What the kernel still shows of a built-in module, and which module rules still apply to it. */
#include <errno.h>
#include <fcntl.h>

#include "boot_log.h"
#include "selftests/lib/case.h"

PROGRAM_NEEDS(.builtin = true, .guest_only = true);

CASE(this_module_is_null)
{
	boot_log_open();
	EXPECT_LOG("builtin_fs_level: THIS_MODULE is NULL\n");
}

CASE(not_in_proc_modules)
{
	boot_log_open();
	ASSERT_LOG("hello: Hello, world\n");
	EXPECT_FALSE(module_loaded("hello"));
	EXPECT_LACKS("demo_", file_text("/proc/modules"));
}

CASE(no_sysfs_without_something_to_show)
{
	EXPECT_FALSE(file_exists("/sys/module/hello"));
	EXPECT_FALSE(file_exists("/sys/module/demo_provider"));
}

CASE(sysfs_has_parameters_alone)
{
	EXPECT_STREQ("parameters uevent", file_list("/sys/module/demo_params"));
	EXPECT_STREQ("count farewell ports volume whom",
		     file_list("/sys/module/demo_params/parameters"));
}

CASE(sysfs_has_the_version_alone)
{
	EXPECT_STREQ("uevent version", file_list("/sys/module/demo_info"));
	EXPECT_STREQ("1.2.3", module_attr("demo_info", "version"));
}

/*
 * pci_register_driver() passes the module's name on. platform_driver_register() does not. Older
 * kernels only look that name up, so a module with no parameter or version stays without a folder.
 */
CASE(sysfs_has_a_driver_that_names_it, .config = "PCI", .since = "6.12.124 6.15")
{
	EXPECT_STREQ("drivers uevent", file_list("/sys/module/demo_edu"));
	EXPECT_STREQ("demo_edu", file_link_name("/sys/bus/pci/drivers/demo_edu/module"));
}

CASE(cannot_be_removed, .config = "MODULE_UNLOAD")
{
	EXPECT_RET(-ENOENT, module_unload("hello"));
	EXPECT_RET(-ENOENT, module_unload("demo_params"));
	EXPECT_RET(-ENOENT, sys_delete_module("hello", O_NONBLOCK | O_TRUNC));
	EXPECT_NE(0, RUN("rmmod", "hello"));
}

CASE(exit_never_runs)
{
	RUN("modprobe", "-r", "hello");
	boot_log_open();
	ASSERT_LOG("hello: Hello, world\n");
	EXPECT_NO_LOG("Goodbye");
	EXPECT_NO_LOG("builtin_fs_level: exit");
}

CASE(modprobe_succeeds_without_a_load)
{
	EXPECT_EQ(0, RUN("modprobe", "hello"));
	EXPECT_FALSE(module_loaded("hello"));
	EXPECT_NO_LOG("Hello");
	EXPECT_NE(0, RUN("modprobe", "hello_absent"));
}

/* modprobe trusts modules.builtin, which the build writes without knowing whether init fails. */
CASE(modprobe_succeeds_though_init_failed)
{
	EXPECT_EQ(0, RUN("modprobe", "demo_unwind"));
	EXPECT_FALSE(file_exists("/sys/kernel/demo_unwind"));
}

CASE(modprobe_knows_licensed_code_alone)
{
	EXPECT_EQ(0, RUN("modprobe", "builtin_fs_level"));
	EXPECT_NE(0, RUN("modprobe", "builtin_levels"));
}

CASE(licence_does_not_taint, .own_boot = true)
{
	boot_log_open();
	ASSERT_LOG("demo_proprietary: loaded\n");
	EXPECT_NO_LOG("taints kernel");
	EXPECT_STREQ("", kernel_taints());
}

CASE(proprietary_code_reaches_gpl_only_symbols)
{
	boot_log_open();
	EXPECT_LOG("builtin_unchecked: GPL-only: 6 * 7 = 42\n");
}

CASE(namespace_needs_no_import)
{
	boot_log_open();
	EXPECT_LOG("builtin_unchecked: namespaced: 7 squared = 49\n");
	EXPECT_NO_LOG("does not import it");
}

CASES_MAIN
