// SPDX-License-Identifier: GPL-2.0
/*
 * A module whose licence tag is not GPL-compatible loads, but it cannot use GPL-only symbols, and
 * it taints the kernel with P until the next boot. O means out-of-tree, and E means unsigned.
 *
 *	# modprobe demo_proprietary
 *	demo_proprietary: module license 'Proprietary' taints kernel.
 *	demo_proprietary: loaded
 *	# cat /sys/module/demo_proprietary/taint
 *	POE
 *
 * The tag is there for the demonstration. This file's real licence is in its first line.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

static int __init demo_proprietary_init(void)
{
	pr_info("loaded\n");
	return 0;
}

static void __exit demo_proprietary_exit(void)
{
	pr_info("removed, but the kernel stays tainted\n");
}

module_init(demo_proprietary_init);
module_exit(demo_proprietary_exit);

MODULE_DESCRIPTION("Taints the kernel by its licence tag");
MODULE_LICENSE("Proprietary");
