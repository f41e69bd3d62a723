// SPDX-License-Identifier: GPL-2.0
/* An I2C adapter on which every chip answers, and every byte reads as 21. */
#include <linux/i2c.h>
#include <linux/module.h>

#include "board.h"

#define CHIP_ADDRESS 0x48
#define CHIP_READING 21

static int board_transfer(struct i2c_adapter *adapter, struct i2c_msg *messages, int count)
{
	int i;

	for (i = 0; i < count; i++)
		if (messages[i].flags & I2C_M_RD)
			memset(messages[i].buf, CHIP_READING, messages[i].len);
	return count;
}

static u32 board_functionality(struct i2c_adapter *adapter)
{
	return I2C_FUNC_I2C | I2C_FUNC_SMBUS_EMUL;
}

static const struct i2c_algorithm board_algorithm = {
	.master_xfer = board_transfer,
	.functionality = board_functionality,
};

static struct i2c_adapter board_adapter = {
	.owner = THIS_MODULE,
	.name = "lab board",
	.algo = &board_algorithm,
};

static int i2c_set_up(struct device *board)
{
	board_adapter.dev.parent = board;
	board_adapter.dev.of_node = board_node("/lab-i2c");
	return devm_i2c_add_adapter(board, &board_adapter);
}

static struct device *i2c_plug(struct device *board, const char *name)
{
	struct i2c_board_info info = { .addr = CHIP_ADDRESS };
	struct i2c_client *client;

	if (strscpy(info.type, name, sizeof(info.type)) < 0)
		return ERR_PTR(-ENAMETOOLONG);
	client = i2c_new_client_device(&board_adapter, &info);
	return IS_ERR(client) ? ERR_CAST(client) : &client->dev;
}

static void i2c_unplug(struct device *dev)
{
	i2c_unregister_device(to_i2c_client(dev));
}

const struct board_socket i2c_socket = {
	.type = "lab-i2c",
	.default_name = "demo-thermometer",
	.set_up = i2c_set_up,
	.plug = i2c_plug,
	.unplug = i2c_unplug,
};
