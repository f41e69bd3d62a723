// SPDX-License-Identifier: GPL-2.0
/*
 * A module can request another module by name or by alias. The kernel runs /sbin/modprobe and waits
 * for its exit status. The request creates no dependency between the two modules.
 *
 *	# modprobe demo_request
 *	demo_request: modprobe demo-nickname returned 0
 *	# grep demo_info /proc/modules
 *	demo_info 12288 0 - Live ...
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kmod.h>
#include <linux/module.h>

static char *wanted = "demo-nickname";
module_param(wanted, charp, 0444);
MODULE_PARM_DESC(wanted, "The name or alias to ask for");

static int __init demo_request_init(void)
{
	pr_info("modprobe %s returned %d\n", wanted, request_module("%s", wanted));
	return 0;
}

static void __exit demo_request_exit(void)
{
}

module_init(demo_request_init);
module_exit(demo_request_exit);

MODULE_DESCRIPTION("A module that has the kernel load another");
MODULE_LICENSE("GPL");
