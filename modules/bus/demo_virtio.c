// SPDX-License-Identifier: GPL-2.0
/*
 * A virtio device appears twice. First it is a PCI device, to which virtio_pci binds. That driver
 * then creates a child device on the virtio bus, which has its own modalias.
 *
 *	# plug virtio-balloon-pci
 *	demo_virtio virtio1: the host wants 0 pages back
 */
#include <linux/module.h>
#include <linux/virtio.h>
#include <linux/virtio_balloon.h>
#include <linux/virtio_config.h>

static int balloon_probe(struct virtio_device *vdev)
{
	u32 pages;

	virtio_cread_le(vdev, struct virtio_balloon_config, num_pages, &pages);
	dev_info(&vdev->dev, "the host wants %u pages back\n", pages);
	return 0;
}

static void balloon_remove(struct virtio_device *vdev)
{
	virtio_reset_device(vdev);
}

static const struct virtio_device_id balloon_ids[] = {
	{ .device = VIRTIO_ID_BALLOON, .vendor = VIRTIO_DEV_ANY_ID },
	{},
};

/* The alias is "virtio:d00000005v*". */
MODULE_DEVICE_TABLE(virtio, balloon_ids);

static struct virtio_driver balloon_driver = {
	.driver.name = "demo_virtio",
	.driver.owner = THIS_MODULE,
	.id_table = balloon_ids,
	.probe = balloon_probe,
	.remove = balloon_remove,
};
module_virtio_driver(balloon_driver);

MODULE_DESCRIPTION("A virtio driver that reads the memory balloon's size");
MODULE_LICENSE("GPL");
