// SPDX-License-Identifier: GPL-2.0
/* A driver that cannot set its device up. Check it with --device edu. */
#include <linux/module.h>
#include <linux/pci.h>

static const struct pci_device_id ids[] = {
	{ PCI_DEVICE(0x1234, 0x11e8) },
	{},
};
MODULE_DEVICE_TABLE(pci, ids);

static int faulty_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	int err = pcim_enable_device(device);

	if (err)
		return err;
	return pcim_iomap(device, 1, 0) ? 0 : -ENOMEM; /* Bug: the registers are in BAR 0. */
}

static struct pci_driver faulty_driver = {
	.name = KBUILD_MODNAME,
	.id_table = ids,
	.probe = faulty_probe,
};
module_pci_driver(faulty_driver);

MODULE_DESCRIPTION("A deliberate bug: probe fails");
MODULE_LICENSE("GPL");
