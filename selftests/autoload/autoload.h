/* SPDX-License-Identifier: GPL-2.0 */
/* Definitions shared by the autoload tests. */
#ifndef MODLAB_SELFTESTS_AUTOLOAD_H
#define MODLAB_SELFTESTS_AUTOLOAD_H

#include "devices.h"
#include "selftests/lib/case.h"

/* A guest with a device manager gets the module sets "bus" and "board" in addition to these. */
#define AUTOLOAD_NEEDS .sets = "demo miswired", .config = "MODULE_UNLOAD NET", .guest_only = true

#define PCI_HOTPLUG "HOTPLUG_PCI_ACPI|HOTPLUG_PCI_PCIE"

/* The device of the driver miswired_probe: the argument for `plug`, and the modalias. */
#define PROBE_DEVICE "lab-platform,name=miswired-probe"
#define PROBE_MODALIAS "platform:miswired-probe"

enum manager {
	MDEV, /* with busybox's modprobe */
	UDEV, /* with kmod's modprobe */
};

/* Defines the cases NAME_mdev and NAME_udev with one body. The body can test "manager". */
#define BOTH(name, ...)                                                            \
	static void name(struct __test_metadata *_metadata, enum manager manager); \
	CASE(name##_mdev, .userspace = "mdev", __VA_ARGS__)                        \
	{                                                                          \
		name(_metadata, MDEV);                                             \
	}                                                                          \
	CASE(name##_udev, .userspace = "udev", __VA_ARGS__)                        \
	{                                                                          \
		name(_metadata, UDEV);                                             \
	}                                                                          \
	static void name(struct __test_metadata *_metadata, enum manager manager)

#endif
