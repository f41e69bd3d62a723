// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a folder in /sys/kernel, so the next load cannot make it. */
#include <linux/kobject.h>
#include <linux/module.h>

static int __init faulty_init(void)
{
	return kobject_create_and_add("faulty", kernel_kobj) ? 0 : -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no kobject_put(). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left sysfs entry");
MODULE_LICENSE("GPL");
