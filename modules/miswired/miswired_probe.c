// SPDX-License-Identifier: GPL-2.0
/* A driver for the platform device "miswired-probe". Its parameters choose how it fails. */
#include <linux/delay.h>
#include <linux/firmware.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>

static int init_error;
module_param(init_error, int, 0444);
MODULE_PARM_DESC(init_error, "Fail init with this errno");

static char *supplier;
module_param(supplier, charp, 0444);
MODULE_PARM_DESC(supplier, "A platform device that probe needs");

static int error = EPROBE_DEFER;
module_param(error, int, 0444);
MODULE_PARM_DESC(error, "The errno of a probe that lacks its supplier");

static char *firmware;
module_param(firmware, charp, 0444);
MODULE_PARM_DESC(firmware, "A firmware file that probe needs");

static unsigned int sleep_ms;
module_param(sleep_ms, uint, 0444);
MODULE_PARM_DESC(sleep_ms, "How long probe takes");

static bool crash;
module_param(crash, bool, 0444);
MODULE_PARM_DESC(crash, "Panic in probe");

static int find_supplier(struct device *dev)
{
	struct device *found = bus_find_device_by_name(&platform_bus_type, NULL, supplier);

	if (!found)
		return dev_err_probe(dev, -error, "%s is not there\n", supplier);
	put_device(found);
	return 0;
}

static int read_firmware(struct device *dev)
{
	const struct firmware *blob;
	int err = request_firmware(&blob, firmware, dev);

	if (!err)
		release_firmware(blob);
	return err;
}

static int miswired_probe(struct platform_device *pdev)
{
	int err = supplier ? find_supplier(&pdev->dev) : 0;

	if (crash)
		panic("%s was told to crash", KBUILD_MODNAME);
	if (sleep_ms)
		msleep_interruptible(sleep_ms);
	if (!err && firmware)
		err = read_firmware(&pdev->dev);
	return err;
}

static const struct platform_device_id miswired_ids[] = {
	{ .name = "miswired-other" },
	{ .name = "miswired-probe" },
	{},
};
MODULE_DEVICE_TABLE(platform, miswired_ids);

static struct platform_driver miswired_driver = {
	.driver.name = KBUILD_MODNAME,
	.id_table = miswired_ids,
	.probe = miswired_probe,
};

static int __init miswired_init(void)
{
	return init_error ? -init_error : platform_driver_register(&miswired_driver);
}

static void __exit miswired_exit(void)
{
	platform_driver_unregister(&miswired_driver);
}

module_init(miswired_init);
module_exit(miswired_exit);

MODULE_DESCRIPTION("A platform driver with a choice of failures");
MODULE_LICENSE("GPL");
