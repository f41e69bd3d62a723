// SPDX-License-Identifier: GPL-2.0
/* modpost creates aliases only for the buses that it knows. It silently ignores this table. */
#include <linux/module.h>

struct private_device_id {
	char name[16];
};

static const struct private_device_id private_ids[] = {
	{ .name = "gadget" },
	{},
};
MODULE_DEVICE_TABLE(private, private_ids);

MODULE_DESCRIPTION("A device table for a bus of one's own");
MODULE_LICENSE("GPL");
