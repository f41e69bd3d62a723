// SPDX-License-Identifier: GPL-2.0
/*
 * A USB driver binds to an interface of a device, and each interface has its own modalias. This
 * driver is for QEMU's smart card reader.
 *
 *	# plug usb-ccid
 *	demo_usb 1-1:1.0: connected to a QEMU USB CCID
 */
#include <linux/module.h>
#include <linux/usb.h>

static int reader_probe(struct usb_interface *interface, const struct usb_device_id *id)
{
	dev_info(&interface->dev, "connected to a %s\n", interface_to_usbdev(interface)->product);
	return 0;
}

static void reader_disconnect(struct usb_interface *interface)
{
	dev_info(&interface->dev, "disconnected\n");
}

static const struct usb_device_id reader_ids[] = {
	{ USB_DEVICE(0x08e6, 0x4433) },
	{},
};

/* The alias is "usb:v08E6p4433d*dc*dsc*dp*ic*isc*ip*in*". */
MODULE_DEVICE_TABLE(usb, reader_ids);

static struct usb_driver reader_driver = {
	.name = "demo_usb",
	.id_table = reader_ids,
	.probe = reader_probe,
	.disconnect = reader_disconnect,
};
module_usb_driver(reader_driver);

MODULE_DESCRIPTION("A USB driver for QEMU's smart card reader");
MODULE_LICENSE("GPL");
