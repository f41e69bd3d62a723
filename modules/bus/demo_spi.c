// SPDX-License-Identifier: GPL-2.0
/*
 * The modalias of an SPI device is "spi:NAME", even if the device comes from the device tree. NAME
 * is then its first compatible string without the vendor. The "of" table lets the driver bind to
 * the device, but only the "spi" table gets the module loaded.
 *
 *	# plug lab-spi
 *	demo_spi spi0.0: sent 0x5a, received 0x5a
 */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/spi/spi.h>

#define PATTERN 0x5a

static int echo_probe(struct spi_device *spi)
{
	struct spi_transfer transfer = { .len = 1 };
	u8 *bytes;
	int err;

	/* A controller may use DMA, so the buffers must not be on the stack. */
	bytes = devm_kzalloc(&spi->dev, 2, GFP_KERNEL);
	if (!bytes)
		return -ENOMEM;
	bytes[0] = PATTERN;
	transfer.tx_buf = &bytes[0];
	transfer.rx_buf = &bytes[1];

	err = spi_sync_transfer(spi, &transfer, 1);
	if (err)
		return err;
	dev_info(&spi->dev, "sent %#x, received %#x\n", bytes[0], bytes[1]);
	return 0;
}

static const struct spi_device_id echo_ids[] = {
	{ .name = "demo-echo" },
	{},
};
MODULE_DEVICE_TABLE(spi, echo_ids);

static const struct of_device_id echo_compatibles[] = {
	{ .compatible = "modlab,demo-echo" },
	{},
};
MODULE_DEVICE_TABLE(of, echo_compatibles);

static struct spi_driver echo_driver = {
	.driver.name = "demo_spi",
	.driver.of_match_table = echo_compatibles,
	.id_table = echo_ids,
	.probe = echo_probe,
};
module_spi_driver(echo_driver);

MODULE_DESCRIPTION("An SPI driver for the lab board's loopback");
MODULE_LICENSE("GPL");
