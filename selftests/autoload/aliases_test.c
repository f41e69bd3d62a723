// SPDX-License-Identifier: GPL-2.0
/* Tests the aliases that modpost creates from each kind of device table. */
#include "autoload.h"

PROGRAM_NEEDS(AUTOLOAD_NEEDS, .userspace = "mdev");

#define ALIASES(name, module, aliases, ...)                \
	CASE(name, __VA_ARGS__)                            \
	{                                                  \
		EXPECT_STREQ(aliases, aliases_of(module)); \
	}

ALIASES(platform_has_one_for_each_entry, "miswired_probe",
	"platform:miswired-other\nplatform:miswired-probe\n")
ALIASES(pci_is_upper_case_with_wildcards, "demo_edu", "pci:v00001234d000011E8sv*sd*bc*sc*i*\n",
	.config = "PCI")
ALIASES(usb_has_ten_fields, "demo_usb", "usb:v08E6p4433d*dc*dsc*dp*ic*isc*ip*in*\n",
	.config = "USB")
ALIASES(virtio_has_type_and_vendor, "demo_virtio", "virtio:d00000005v*\n", .config = "VIRTIO")
ALIASES(acpi_matches_any_of_the_ids, "demo_acpi", "acpi*:MODL0001:*\n", .config = "ACPI")
ALIASES(dmi_matches_substrings, "demo_dmi", "dmi*:svn*modlab*:pn*Workbench*:\n", .config = "DMI")
ALIASES(auxiliary_names_module_and_function, "demo_auxiliary", "auxiliary:lab_board.port\n",
	.config = "AUXILIARY_BUS")
ALIASES(of_has_two_for_each_compatible, "miswired_prefix",
	"of:N*T*Cmodlab,miswired-chip\nof:N*T*Cmodlab,miswired-chipC*\n", .config = "SPI_MASTER")
ALIASES(tables_of_two_buses_add_up, "demo_i2c",
	"i2c:demo-thermometer\nof:N*T*Cmodlab,demo-thermometer\nof:N*T*Cmodlab,demo-thermometerC*\n",
	.config = "I2C")
ALIASES(unknown_bus_has_none, "miswired_private", "")
ALIASES(unexported_table_has_none, "miswired_no_table", "", .config = "PCI")

CASES_MAIN
