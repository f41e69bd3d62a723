// SPDX-License-Identifier: GPL-2.0
/*
 * A simulated circuit board. It has one socket on each bus that cannot discover devices by itself.
 * The guest's plug and unplug commands write to the parameters of this module.
 *
 *	# echo lab-i2c,name=demo-thermometer > /sys/module/lab_board/parameters/plug
 *	# cat /sys/bus/i2c/devices/0-0048/modalias
 *	i2c:demo-thermometer
 *	# echo lab-i2c > /sys/module/lab_board/parameters/unplug
 */
#include <linux/module.h>
#include <linux/string.h>

#include "board.h"

static const struct board_socket *const sockets[] = {
	&platform_socket,
#if IS_ENABLED(CONFIG_AUXILIARY_BUS)
	&auxiliary_socket,
#endif
#if IS_ENABLED(CONFIG_I2C)
	&i2c_socket,
#endif
#if IS_ENABLED(CONFIG_SPI_MASTER)
	&spi_socket,
#endif
};

/* The module's parameter lock protects these two variables. */
static struct device *board;
static struct device *plugged[ARRAY_SIZE(sockets)];

/* Parses "TYPE" or "TYPE,name=NAME". Sets @name, and returns the socket's index or an error. */
static int parse_request(const char *text, char *name, size_t size)
{
	char request[80], *rest = request;
	const char *type;
	int i;

	if (strscpy(request, text, sizeof(request)) < 0)
		return -ENAMETOOLONG;
	strim(request);
	type = strsep(&rest, ",");
	if (rest && (!str_has_prefix(rest, "name=") || !rest[strlen("name=")]))
		return -EINVAL;

	for (i = 0; board && i < ARRAY_SIZE(sockets); i++) {
		if (strcmp(type, sockets[i]->type))
			continue;
		if (strscpy(name, rest ? rest + strlen("name=") : sockets[i]->default_name, size) <
		    0)
			return -ENAMETOOLONG;
		return i;
	}
	return -ENODEV;
}

static int plug_set(const char *text, const struct kernel_param *param)
{
	struct device *dev;
	char name[64];
	int i = parse_request(text, name, sizeof(name));

	if (i < 0)
		return i;
	if (plugged[i])
		return -EBUSY;
	dev = sockets[i]->plug(board, name);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	plugged[i] = dev;
	return 0;
}

static int unplug_set(const char *text, const struct kernel_param *param)
{
	char name[64];
	int i = parse_request(text, name, sizeof(name));

	if (i < 0)
		return i;
	if (!plugged[i])
		return -ENODEV;
	sockets[i]->unplug(plugged[i]);
	plugged[i] = NULL;
	return 0;
}

module_param_call(plug, plug_set, NULL, NULL, 0200);
MODULE_PARM_DESC(plug, "Add a device: lab-platform, lab-auxiliary, lab-i2c or lab-spi[,name=NAME]");
module_param_call(unplug, unplug_set, NULL, NULL, 0200);
MODULE_PARM_DESC(unplug, "Remove the device of this type");

static void remove_board(struct device *dev)
{
	/* The bus controllers are children of the board, so they must be removed first. */
	devres_release_group(dev, NULL);
	root_device_unregister(dev);
}

static int __init board_init(void)
{
	struct device *dev = root_device_register("lab-board");
	int i, err;

	if (IS_ERR(dev))
		return PTR_ERR(dev);
	if (!devres_open_group(dev, NULL, GFP_KERNEL)) {
		root_device_unregister(dev);
		return -ENOMEM;
	}
	for (i = 0; i < ARRAY_SIZE(sockets); i++) {
		err = sockets[i]->set_up ? sockets[i]->set_up(dev) : 0;
		if (err) {
			remove_board(dev);
			return err;
		}
	}

	kernel_param_lock(THIS_MODULE);
	board = dev;
	kernel_param_unlock(THIS_MODULE);
	return 0;
}

static void __exit board_exit(void)
{
	struct device *dev;
	int i;

	kernel_param_lock(THIS_MODULE);
	dev = board;
	board = NULL;
	kernel_param_unlock(THIS_MODULE);

	for (i = 0; i < ARRAY_SIZE(sockets); i++)
		if (plugged[i])
			sockets[i]->unplug(plugged[i]);
	remove_board(dev);
}

module_init(board_init);
module_exit(board_exit);

MODULE_DESCRIPTION("Sockets for platform, auxiliary, I2C and SPI devices");
MODULE_LICENSE("GPL");
