// SPDX-License-Identifier: GPL-2.0
/* The alias loads this module for the device "miswired-old", but the driver has another name. */
#include <linux/module.h>
#include <linux/platform_device.h>

static struct platform_driver renamed_driver = {
	.driver.name = "miswired-new",
};
module_platform_driver(renamed_driver);

MODULE_ALIAS("platform:miswired-old");
MODULE_DESCRIPTION("A driver whose alias and name disagree");
MODULE_LICENSE("GPL");
