// SPDX-License-Identifier: GPL-2.0
/*
 * The firmware's ACPI tables list devices by hardware ID. The kernel creates a platform device for
 * each entry. Its modalias is "acpi:ID:" and not "platform:NAME".
 *
 *	$ modlab autoload --device lab-acpi
 *	demo_acpi MODL0001:00: the firmware calls it MODL0001
 */
#include <linux/acpi.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static int button_probe(struct platform_device *pdev)
{
	struct acpi_device *node = ACPI_COMPANION(&pdev->dev);

	if (!node)
		return -ENODEV;
	dev_info(&pdev->dev, "the firmware calls it %s\n", acpi_device_hid(node));
	return 0;
}

static const struct acpi_device_id button_ids[] = {
	{ .id = "MODL0001" },
	{},
};

/* The alias is "acpi*:MODL0001:*". It also matches if the ID is one of the compatible IDs. */
MODULE_DEVICE_TABLE(acpi, button_ids);

static struct platform_driver button_driver = {
	.driver.name = "demo_acpi",
	.driver.acpi_match_table = button_ids,
	.probe = button_probe,
};
module_platform_driver(button_driver);

MODULE_DESCRIPTION("A driver for a device that ACPI describes");
MODULE_LICENSE("GPL");
