// SPDX-License-Identifier: GPL-2.0
/* This driver has only an "of" table, but the modalias of its device is "spi:miswired-chip". */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/spi/spi.h>

static int chip_probe(struct spi_device *spi)
{
	return 0;
}

static const struct of_device_id chip_compatibles[] = {
	{ .compatible = "modlab,miswired-chip" },
	{},
};
MODULE_DEVICE_TABLE(of, chip_compatibles);

static struct spi_driver chip_driver = {
	.driver.name = KBUILD_MODNAME,
	.driver.of_match_table = chip_compatibles,
	.probe = chip_probe,
};
module_spi_driver(chip_driver);

MODULE_DESCRIPTION("An SPI driver without an SPI table");
MODULE_LICENSE("GPL");
