/* SPDX-License-Identifier: GPL-2.0 */
/* Cases that run under both device managers, and ways to see what those did. */
#ifndef MODLAB_SELFTESTS_AUTOLOAD_H
#define MODLAB_SELFTESTS_AUTOLOAD_H

#include "devices.h"
#include "selftests/lib/case.h"

/* With a user space, "demo" brings the sets "bus" and "board" along. */
#define AUTOLOAD_NEEDS .sets = "demo miswired", .config = "MODULE_UNLOAD NET", .guest_only = true

#define PCI_HOTPLUG "HOTPLUG_PCI_ACPI|HOTPLUG_PCI_PCIE"

/* The device that miswired_probe drives, as plug takes it and as it announces itself. */
#define PROBE_DEVICE "lab-platform,name=miswired-probe"
#define PROBE_MODALIAS "platform:miswired-probe"

enum manager {
	MDEV, /* with busybox's modprobe */
	UDEV, /* with kmod's */
};

/* Makes the cases NAME_mdev and NAME_udev of one body, which can tell them apart by "manager". */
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
