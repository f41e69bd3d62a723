// SPDX-License-Identifier: GPL-2.0
/*
 * The MODULE_* macros generate no code. Each puts one "tag=value" string in the .modinfo section.
 * This module has only such tags. It loads and unloads without an init or an exit function.
 *
 *	# modinfo -F version demo_info
 *	1.2.3
 *	# modprobe demo-nickname
 *	# cat /sys/module/demo_info/version
 *	1.2.3
 */
#include <linux/module.h>

/* Only this tag is required. The licence decides which symbols the module may use. */
MODULE_LICENSE("GPL");

/* sysfs shows the version. With this tag, the build also adds srcversion, a hash of the source. */
MODULE_VERSION("1.2.3");

/* The kernel ignores the other tags. depmod indexes aliases, so modprobe accepts them as names. */
MODULE_ALIAS("demo-nickname");
MODULE_AUTHOR("The modlab project");
MODULE_DESCRIPTION("Consists of tags alone");

/* All the macros above use MODULE_INFO(), which accepts any tag. */
MODULE_INFO(topic, "module metadata");
