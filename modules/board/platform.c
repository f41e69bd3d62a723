// SPDX-License-Identifier: GPL-2.0
#include <linux/platform_device.h>

#include "board.h"

static struct device *platform_plug(struct device *board, const char *name)
{
	struct platform_device *pdev =
		platform_device_register_data(board, name, PLATFORM_DEVID_AUTO, NULL, 0);

	return IS_ERR(pdev) ? ERR_CAST(pdev) : &pdev->dev;
}

static void platform_unplug(struct device *dev)
{
	platform_device_unregister(to_platform_device(dev));
}

const struct board_socket platform_socket = {
	.type = "lab-platform",
	.default_name = "demo-widget",
	.plug = platform_plug,
	.unplug = platform_unplug,
};
