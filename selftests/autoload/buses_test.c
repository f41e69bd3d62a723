// SPDX-License-Identifier: GPL-2.0
/* On each bus, a device gets its driver, whether it appears before or after mdev or udev starts. */
#include "autoload.h"

PROGRAM_NEEDS(AUTOLOAD_NEEDS);

struct bus {
	const char *name;
	const char *device; /* the argument for `plug` */
	const char *modalias; /* the modalias, or the start of it */
	const char *module;
};

static void check_bound(struct __test_metadata *_metadata, const struct bus *bus)
{
	EXPECT_STREQ(bus->module, device_module(device_find(bus->name, bus->modalias)));
}

static void plug_hot(struct __test_metadata *_metadata, const struct bus *bus)
{
	const char *device;

	ASSERT_FALSE(module_loaded(bus->module));
	ASSERT_EQ(0, RUN("plug", bus->device));
	check_bound(_metadata, bus);
	device = device_find(bus->name, bus->modalias);
	ASSERT_EQ(0, RUN("unplug", bus->device));
	EXPECT_FALSE(file_exists(device));
	clean_up();
}

static void plug_cold(struct __test_metadata *_metadata, const struct bus *bus)
{
	const char *device;

	ASSERT_EQ(0, RUN("listen", "stop"));
	ASSERT_EQ(0, RUN("plug", bus->device));
	device = device_find(bus->name, bus->modalias);
	ASSERT_NE(NULL, device);

	/* Starting the device manager loads no module. mdev scans only devices with nodes. */
	ASSERT_EQ(0, RUN("settle", "listen", "start"));
	EXPECT_FALSE(module_loaded(bus->module));
	ASSERT_EQ(0, RUN("coldplug", device));
	check_bound(_metadata, bus);
	clean_up();
}

#define BUS(bus_name, bus_device, bus_modalias, bus_module, ...)                        \
	static const struct bus bus_name##_bus = { #bus_name, bus_device, bus_modalias, \
						   bus_module };                        \
	BOTH(bus_name##_hot, __VA_ARGS__)                                               \
	{                                                                               \
		plug_hot(_metadata, &bus_name##_bus);                                   \
	}                                                                               \
	BOTH(bus_name##_cold, .own_boot = true, __VA_ARGS__)                            \
	{                                                                               \
		plug_cold(_metadata, &bus_name##_bus);                                  \
	}

BUS(pci, "edu", "pci:v00001234d000011E8sv00001AF4sd00001100bc00scFFi00", "demo_edu",
    .config = PCI_HOTPLUG, .hotplug = true)
BUS(virtio, "virtio-balloon-pci", "virtio:d00000005v00001AF4", "demo_virtio",
    .config = PCI_HOTPLUG " VIRTIO_PCI", .hotplug = true)
BUS(usb, "usb-ccid", "usb:v08E6p4433", "demo_usb", .config = PCI_HOTPLUG " USB_XHCI_PCI",
    .hotplug = true, .leaves_modules = true)
BUS(platform, PROBE_DEVICE, PROBE_MODALIAS, "miswired_probe")
BUS(i2c, "lab-i2c", "i2c:demo-thermometer", "demo_i2c", .config = "I2C")
BUS(spi, "lab-spi", "spi:demo-echo", "demo_spi", .config = "SPI_MASTER")
BUS(auxiliary, "lab-auxiliary", "auxiliary:lab_board.port", "demo_auxiliary",
    .config = "AUXILIARY_BUS")

/* The USB device appears only after coldplug has loaded the driver of its controller. */
BOTH(child_of_a_cold_bus_is_heard, .config = PCI_HOTPLUG " USB_XHCI_PCI=m", .hotplug = true,
     .leaves_modules = true)
{
	ASSERT_EQ(0, RUN("listen", "stop"));
	ASSERT_EQ(0, RUN("plug", "qemu-xhci"));
	ASSERT_EQ(0, RUN("ask-host", "plug", "usb-ccid"));
	ASSERT_EQ(0, RUN("listen", "start"));
	EXPECT_FALSE(file_exists("/sys/bus/usb"));

	ASSERT_EQ(0, RUN("coldplug", device_find("pci", "pci:v00001B36d0000000D")));
	EXPECT_TRUE(module_loaded("xhci_pci"));
	ASSERT_EVENTUALLY(!strcmp("demo_usb", device_module(device_find("usb", usb_bus.modalias))));
}

/* Without a device manager, one pass over the modalias files loads only the controller's driver. */
CASE(child_of_a_cold_bus_needs_a_listener, .config = PCI_HOTPLUG " USB_XHCI_PCI=m",
     .userspace = "mdev", .hotplug = true, .leaves_modules = true)
{
	ASSERT_EQ(0, RUN("listen", "stop"));
	ASSERT_EQ(0, RUN("plug", "qemu-xhci"));
	ASSERT_EQ(0, RUN("ask-host", "plug", "usb-ccid"));
	run_logged("modprobe -qab $(cat /sys/bus/pci/devices/*/modalias)");
	ASSERT_EVENTUALLY(device_find("usb", usb_bus.modalias));
	ASSERT_EQ(0, RUN("settle"));
	EXPECT_FALSE(module_loaded("demo_usb"));
}

CASES_MAIN
