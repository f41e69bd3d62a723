// SPDX-License-Identifier: GPL-2.0
/* Init stores its function in a pointer of the kernel, and exit does not restore the pointer. */
#include <linux/module.h>
#include <linux/pm.h>

static void power_off(void)
{
	pr_info("pulling the plug\n");
}

static int __init faulty_init(void)
{
	pm_power_off = power_off;
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: pm_power_off is not restored. */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left callback");
MODULE_LICENSE("GPL");
