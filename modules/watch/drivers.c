// SPDX-License-Identifier: GPL-2.0
#include <linux/acpi.h>
#include <linux/hid.h>
#include <linux/i2c.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/spi/spi.h>
#include <linux/usb.h>
#include <linux/virtio.h>

#include "watch.h"

/* Each bus keeps these in its own driver structure, such as struct pci_driver. */
struct bus_driver {
	void *probe;
	bool has_ids;
};

#define HAS_IDS(table) ((table) && memchr_inv(table, 0, sizeof(*(table))))
#define BUS_DRIVER(outer) ((struct bus_driver){ (outer)->probe, HAS_IDS((outer)->id_table) })

static struct bus_driver bus_driver_of(struct device_driver *driver)
{
	const char *bus = driver->bus->name;

	if (!strcmp(bus, "pci"))
		return BUS_DRIVER(to_pci_driver(driver));
	if (!strcmp(bus, "usb"))
		return BUS_DRIVER(to_usb_driver(driver));
	if (!strcmp(bus, "hid"))
		return BUS_DRIVER(to_hid_driver(driver));
	if (!strcmp(bus, "i2c"))
		return BUS_DRIVER(to_i2c_driver(driver));
	if (!strcmp(bus, "spi"))
		return BUS_DRIVER(to_spi_driver(driver));
	if (!strcmp(bus, "virtio"))
		return BUS_DRIVER(drv_to_virtio(driver));
	if (!strcmp(bus, "platform"))
		return BUS_DRIVER(to_platform_driver(driver));
	return (struct bus_driver){ .probe = driver->probe };
}

void drivers_record_registration(struct device_driver *driver)
{
	const struct call_site *site;
	bool has_ids;

	if (!is_watched(driver) || !driver->bus)
		return;
	site = ledger_current_site(0);
	has_ids = bus_driver_of(driver).has_ids || HAS_IDS(driver->of_match_table) ||
		  HAS_IDS(driver->acpi_match_table);
	facts_add("driver\t%s\t%s\t%s\t%d\n", site ? site->names : "\t\t", driver->bus->name,
		  driver->name, has_ids);
}

void drivers_record_probe(struct device_driver *driver, const struct device *device, int error)
{
	facts_add("probe\t%pS\t%s\t%s\t%d\n", bus_driver_of(driver).probe, driver->name,
		  dev_name(device), error);
}
