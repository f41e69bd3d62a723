// SPDX-License-Identifier: GPL-2.0
/*
 * A soft dependency is a module that should be there although none of its symbols is used. It is
 * only a tag for modprobe: kmod's loads hello first, and busybox's ignores it.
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
