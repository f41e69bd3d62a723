// SPDX-License-Identifier: GPL-2.0
/*
 * The MODULE_* macros make no code. Each leaves one "tag=value" string in the .modinfo section.
 * This module is nothing else: with neither an init nor an exit function, it loads and unloads.
 *
 *	# modinfo -F version demo_info
 *	1.2.3
 *	# modprobe demo-nickname
 *	# cat /sys/module/demo_info/version
 *	1.2.3
 */
#include <linux/module.h>

/* The one tag that is required. The kernel decides by it which symbols the module may use. */
MODULE_LICENSE("GPL");

/* The kernel shows this in sysfs. It also makes the build add srcversion, a hash of the source. */
MODULE_VERSION("1.2.3");

/* The kernel ignores the rest. depmod indexes aliases, so that modprobe accepts them as names. */
MODULE_ALIAS("demo-nickname");
MODULE_AUTHOR("The modlab project");
MODULE_DESCRIPTION("Consists of tags alone");

/* The macro behind all the others takes any tag. */
MODULE_INFO(topic, "module metadata");
