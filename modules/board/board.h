/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODLAB_BOARD_H
#define MODLAB_BOARD_H

#include <linux/device.h>
#include <linux/of.h>

/* A place for one device. */
struct board_socket {
	const char *type;
	const char *usual_name;

	/* Optional. Makes the bus's controller, which lasts as long as @board's resources do. */
	int (*set_up)(struct device *board);

	struct device *(*plug)(struct device *board, const char *name);
	void (*unplug)(struct device *dev);
};

/*
 * The node, if any, whose children a controller is to add. Nodes of the boot-time tree are never
 * freed, so no reference is kept.
 */
static inline struct device_node *board_node(const char *path)
{
	struct device_node *node = of_find_node_by_path(path);

	of_node_put(node);
	return node;
}

extern const struct board_socket platform_socket, auxiliary_socket, i2c_socket, spi_socket;

#endif
