// SPDX-License-Identifier: GPL-2.0
/* A driver that is never offered its device. Check it with --device edu. */
#include <linux/module.h>
#include <linux/pci.h>

static const struct pci_device_id ids[] = {
	{ PCI_DEVICE(0x11e8, 0x1234) }, /* Bug: the vendor comes first. */
	{},
};
MODULE_DEVICE_TABLE(pci, ids);

static int faulty_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	return 0;
}

static struct pci_driver faulty_driver = {
	.name = KBUILD_MODNAME,
	.id_table = ids,
	.probe = faulty_probe,
};
module_pci_driver(faulty_driver);

MODULE_DESCRIPTION("A deliberate bug: no match");
MODULE_LICENSE("GPL");
