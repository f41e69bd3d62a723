// SPDX-License-Identifier: GPL-2.0
/*
 * A device tree node lists its compatible strings, the most specific one first. The modalias of a
 * platform device contains the whole list, so a driver for a later string (a fallback) is loaded
 * too.
 *
 *	$ modlab autoload --arch arm64 --device lab-of
 *	demo_of lab-device: /lab-device is a modlab,demo-gizmo
 */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

static int gizmo_probe(struct platform_device *pdev)
{
	struct device_node *node = pdev->dev.of_node;

	if (!node)
		return -ENODEV;
	dev_info(&pdev->dev, "%pOF is a %pOFc\n", node, node);
	return 0;
}

static const struct of_device_id gizmo_compatibles[] = {
	{ .compatible = "modlab,demo-gizmo" },
	{},
};

/* The aliases are "of:N*T*Cmodlab,demo-gizmo" and, for longer lists, the same with "C*" added. */
MODULE_DEVICE_TABLE(of, gizmo_compatibles);

static struct platform_driver gizmo_driver = {
	.driver.name = "demo_of",
	.driver.of_match_table = gizmo_compatibles,
	.probe = gizmo_probe,
};
module_platform_driver(gizmo_driver);

MODULE_DESCRIPTION("A driver for a device that the device tree describes");
MODULE_LICENSE("GPL");
