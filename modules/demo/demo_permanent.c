// SPDX-License-Identifier: GPL-2.0
/*
 * A module that has an init function and no exit function cannot be removed: the kernel must
 * assume that init has set something up, and there is no function to undo that.
 *
 *	# modprobe demo_permanent
 *	demo_permanent: here until the next boot
 *	# grep -o '\[permanent]' /proc/modules
 *	[permanent]
 *
 * rmmod fails with EBUSY, "Device or resource busy".
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

static int __init demo_permanent_init(void)
{
	pr_info("here until the next boot\n");
	return 0;
}

module_init(demo_permanent_init);

MODULE_DESCRIPTION("Has no exit function, so it cannot be removed");
MODULE_LICENSE("GPL");
