// SPDX-License-Identifier: GPL-2.0
/* This driver lacks MODULE_DEVICE_TABLE(). It binds to QEMU's pci-testdev if loaded by hand. */
#include <linux/module.h>
#include <linux/pci.h>

static int testdev_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	return 0;
}

static const struct pci_device_id testdev_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_REDHAT, 0x0005) },
	{},
};

static struct pci_driver testdev_driver = {
	.name = KBUILD_MODNAME,
	.id_table = testdev_ids,
	.probe = testdev_probe,
};
module_pci_driver(testdev_driver);

MODULE_DESCRIPTION("A PCI driver without aliases");
MODULE_LICENSE("GPL");
