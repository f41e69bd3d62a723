// SPDX-License-Identifier: GPL-2.0
/* A driver for QEMU's edu device that works when it is loaded by hand, but is never autoloaded. */
#include <linux/module.h>
#include <linux/pci.h>

/* Bug: no MODULE_DEVICE_TABLE(pci, ids). */
static const struct pci_device_id ids[] = {
	{ PCI_DEVICE(0x1234, 0x11e8) },
	{},
};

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

MODULE_DESCRIPTION("A deliberate bug: no alias");
MODULE_LICENSE("GPL");
