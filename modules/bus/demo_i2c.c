// SPDX-License-Identifier: GPL-2.0
/*
 * An I2C chip cannot identify itself, so the code or firmware that declares it gives it a name. A
 * chip from the device tree has the modalias "of:...", and one declared in code has "i2c:NAME". A
 * driver that supports both needs two tables.
 *
 *	# plug lab-i2c
 *	demo_i2c 0-0048: 21 degrees
 */
#include <linux/i2c.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>

#include "../include/compat.h"

#define TEMPERATURE_REGISTER 0x00

static int thermometer_probe(struct i2c_client *client)
{
	int degrees = i2c_smbus_read_byte_data(client, TEMPERATURE_REGISTER);

	if (degrees < 0)
		return dev_err_probe(&client->dev, degrees, "the chip does not answer\n");
	dev_info(&client->dev, "%d degrees\n", degrees);
	return 0;
}

COMPAT_DEFINE_I2C_PROBE(thermometer_probe)

static const struct i2c_device_id thermometer_ids[] = {
	{ .name = "demo-thermometer" },
	{},
};
MODULE_DEVICE_TABLE(i2c, thermometer_ids);

static const struct of_device_id thermometer_compatibles[] = {
	{ .compatible = "modlab,demo-thermometer" },
	{},
};
MODULE_DEVICE_TABLE(of, thermometer_compatibles);

static struct i2c_driver thermometer_driver = {
	.driver.name = "demo_i2c",
	.driver.of_match_table = thermometer_compatibles,
	.id_table = thermometer_ids,
	.probe = compat_i2c_probe(thermometer_probe),
};
module_i2c_driver(thermometer_driver);

MODULE_DESCRIPTION("An I2C driver for the lab board's thermometer");
MODULE_LICENSE("GPL");
