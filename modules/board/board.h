/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODLAB_BOARD_H
#define MODLAB_BOARD_H

#include <linux/device.h>
#include <linux/of.h>

/* A socket holds at most one device. */
struct board_socket {
	const char *type; /* what the user gives to `plug`, such as "lab-i2c" */
	const char *default_name; /* the device's name if the user gives none */

	/* Registers the bus controller as a managed (devm) resource of @board. May be NULL. */
	int (*set_up)(struct device *board);

	struct device *(*plug)(struct device *board, const char *name);
	void (*unplug)(struct device *dev);
};

/*
 * Returns the device tree node at @path, or NULL. A bus controller that is given this node creates
 * a device for each child node. The kernel never frees the nodes of the tree that it booted with,
 * so the caller does not need to hold a reference.
 */
static inline struct device_node *board_node(const char *path)
{
	struct device_node *node = of_find_node_by_path(path);

	of_node_put(node);
	return node;
}

extern const struct board_socket platform_socket, auxiliary_socket, i2c_socket, spi_socket;

#endif
