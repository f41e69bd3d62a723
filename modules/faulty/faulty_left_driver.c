// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a driver on its bus's list, where the next new device will find it. */
#include <linux/module.h>
#include <linux/platform_device.h>

static struct platform_driver driver = { .driver.name = "faulty" };

static int __init faulty_init(void)
{
	return platform_driver_register(&driver);
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no platform_driver_unregister(&driver). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left driver");
MODULE_LICENSE("GPL");
