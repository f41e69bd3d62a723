// SPDX-License-Identifier: GPL-2.0
/*
 * A soft dependency is a module that should be loaded although this module uses none of its
 * symbols. Only modprobe reads the tag: kmod's modprobe loads hello first, and busybox's modprobe
 * ignores the tag.
 *
 *	$ modlab run --with udev -- sh -c 'modprobe demo_softdep; dmesg | tail -2'
 *	hello: Hello, world
 *	demo_softdep: loaded
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

static int __init demo_softdep_init(void)
{
	pr_info("loaded\n");
	return 0;
}

static void __exit demo_softdep_exit(void)
{
}

module_init(demo_softdep_init);
module_exit(demo_softdep_exit);

MODULE_SOFTDEP("pre: hello");
MODULE_DESCRIPTION("A module that wants another loaded first");
MODULE_LICENSE("GPL");
