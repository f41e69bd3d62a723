// SPDX-License-Identifier: GPL-2.0
/* An SPI controller whose output is wired to its input. */
#include <linux/spi/spi.h>

#include "board.h"

static struct spi_controller *board_controller;

static int board_transfer_one(struct spi_controller *controller, struct spi_device *spi,
			      struct spi_transfer *transfer)
{
	if (transfer->rx_buf && transfer->tx_buf)
		memmove(transfer->rx_buf, transfer->tx_buf, transfer->len);
	else if (transfer->rx_buf)
		memset(transfer->rx_buf, 0, transfer->len);
	return 0;
}

static int spi_set_up(struct device *board)
{
	/* The public wrapper of this function has a different name in older kernels. */
	board_controller = __devm_spi_alloc_controller(board, 0, false);
	if (!board_controller)
		return -ENOMEM;
	board_controller->dev.of_node = board_node("/lab-spi");
	board_controller->mode_bits = SPI_CPOL | SPI_CPHA | SPI_CS_HIGH;
	board_controller->transfer_one = board_transfer_one;
	return devm_spi_register_controller(board, board_controller);
}

static struct device *spi_plug(struct device *board, const char *name)
{
	struct spi_board_info info = {};
	struct spi_device *spi;

	if (strscpy(info.modalias, name, sizeof(info.modalias)) < 0)
		return ERR_PTR(-ENAMETOOLONG);
	spi = spi_new_device(board_controller, &info);
	return spi ? &spi->dev : ERR_PTR(-EBUSY);
}

static void spi_unplug(struct device *dev)
{
	spi_unregister_device(to_spi_device(dev));
}

const struct board_socket spi_socket = {
	.type = "lab-spi",
	.default_name = "demo-echo",
	.set_up = spi_set_up,
	.plug = spi_plug,
	.unplug = spi_unplug,
};
