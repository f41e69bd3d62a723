// SPDX-License-Identifier: GPL-2.0
/*
 * On the auxiliary bus, one driver offers a part of its device to another driver. Both use the name
 * MODULE.FUNCTION for that part, where MODULE is the module that offers it.
 *
 *	# plug lab-auxiliary
 *	demo_auxiliary.port lab_board.port.0: a part of lab-board
 */
#include <linux/auxiliary_bus.h>
#include <linux/module.h>

static int port_probe(struct auxiliary_device *auxdev, const struct auxiliary_device_id *id)
{
	dev_info(&auxdev->dev, "a part of %s\n", dev_name(auxdev->dev.parent));
	return 0;
}

static const struct auxiliary_device_id port_ids[] = {
	{ .name = "lab_board.port" },
	{},
};

/* The alias is "auxiliary:lab_board.port". */
MODULE_DEVICE_TABLE(auxiliary, port_ids);

static struct auxiliary_driver port_driver = {
	.name = "port",
	.id_table = port_ids,
	.probe = port_probe,
};
module_auxiliary_driver(port_driver);

MODULE_DESCRIPTION("An auxiliary driver for a part of the lab board");
MODULE_LICENSE("GPL");
