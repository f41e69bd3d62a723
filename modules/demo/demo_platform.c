// SPDX-License-Identifier: GPL-2.0
/*
 * The bus calls a driver's probe function for each device that matches the driver. The kernel
 * cannot discover a platform device, so the device tree or ACPI usually declares it. Here the
 * module declares the device itself.
 *
 *	# modprobe demo_platform
 *	demo_platform demo-widget: bound
 *	# echo demo-widget > /sys/bus/platform/drivers/demo_platform/unbind
 *	demo_platform demo-widget: unbound
 */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#define WIDGET_NAME "demo-widget"

static struct platform_device *widget;

static void widget_power_off(void *dev)
{
	dev_info(dev, "unbound\n");
}

static int widget_probe(struct platform_device *pdev)
{
	dev_info(&pdev->dev, "bound\n");

	/* The driver core runs this action when the device unbinds, so .remove is not needed. */
	return devm_add_action_or_reset(&pdev->dev, widget_power_off, &pdev->dev);
}

static const struct platform_device_id widget_ids[] = {
	{ .name = WIDGET_NAME },
	{},
};

/* The build turns this table into the alias "platform:demo-widget", the device's modalias. */
MODULE_DEVICE_TABLE(platform, widget_ids);

static struct platform_driver widget_driver = {
	.driver.name = "demo_platform",
	.id_table = widget_ids,
	.probe = widget_probe,
};

static int __init demo_platform_init(void)
{
	int err;

	/* The driver and the device may register in either order. probe runs once both exist. */
	err = platform_driver_register(&widget_driver);
	if (err)
		return err;

	widget = platform_device_register_simple(WIDGET_NAME, PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(widget)) {
		platform_driver_unregister(&widget_driver);
		return PTR_ERR(widget);
	}
	return 0;
}

static void __exit demo_platform_exit(void)
{
	platform_device_unregister(widget);
	platform_driver_unregister(&widget_driver);
}

module_init(demo_platform_init);
module_exit(demo_platform_exit);

MODULE_DESCRIPTION("A platform driver and a device for it");
MODULE_LICENSE("GPL");
