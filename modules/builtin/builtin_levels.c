// SPDX-License-Identifier: GPL-2.0
/*
 * An initcall at every level, each of which logs the level's name. They are listed last to first,
 * so the order of the log can only come from the levels.
 *
 * There is no MODULE_LICENSE, on purpose: without one, built-in code is not in modules.builtin.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/init.h>
#include <linux/printk.h>

#define LOG_AT(initcall)                          \
	static int __init modlab_##initcall(void) \
	{                                         \
		pr_info(#initcall "\n");          \
		return 0;                         \
	}                                         \
	initcall(modlab_##initcall)

LOG_AT(late_initcall_sync);
LOG_AT(late_initcall);
LOG_AT(device_initcall_sync);
LOG_AT(device_initcall);
LOG_AT(rootfs_initcall);
LOG_AT(fs_initcall_sync);
LOG_AT(fs_initcall);
LOG_AT(subsys_initcall_sync);
LOG_AT(subsys_initcall);
LOG_AT(arch_initcall_sync);
LOG_AT(arch_initcall);
LOG_AT(postcore_initcall_sync);
LOG_AT(postcore_initcall);
LOG_AT(core_initcall_sync);
LOG_AT(core_initcall);
LOG_AT(pure_initcall);
LOG_AT(early_initcall);
