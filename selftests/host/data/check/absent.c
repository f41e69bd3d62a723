// SPDX-License-Identifier: GPL-2.0
/* This module is correct, but no guest has its hardware. */
#include <linux/module.h>
#include <linux/pci.h>

static bool search;
module_param(search, bool, 0);

static int __init absent_init(void)
{
	struct pci_dev *device;

	if (!search)
		return -EPROBE_DEFER;
	device = pci_get_device(0x1234, 0xdead, NULL);
	pci_dev_put(device);
	return device ? 0 : -EIO;
}
module_init(absent_init);

MODULE_DESCRIPTION("Needs hardware");
MODULE_LICENSE("GPL");
