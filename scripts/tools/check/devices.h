/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whether a module has found its hardware, and if not, whether that is a bug. */
#ifndef MODLAB_CHECK_DEVICES_H
#define MODLAB_CHECK_DEVICES_H

#include "qemu/host/vm.h"
#include "scripts/tools/check/facts.h"
#include "scripts/tools/check/module.h"

/*
 * Returns the PCI addresses, such as "0000:00:05.0", of the devices with the QEMU @ids. @ids may be
 * NULL. If a user's device is not a PCI device, such as a USB device, its path in /sys is below one
 * of these addresses.
 */
[[nodiscard]] GStrv check_devices_find_slots(struct vm *vm, const char *const *ids, GError **error);

/* Whether the errno @number, from an init or probe function, means that hardware is absent. */
bool check_devices_errno_means_absent(gint64 number);

/* If init searched for hardware and found none, returns the name of the search function. */
const char *check_devices_failed_lookup(const struct facts *facts);

/*
 * Adds findings about the drivers of a loaded module. @slots are the addresses of the user's
 * devices. If no driver got a device and that is not a bug, returns the reason; otherwise NULL.
 */
char *check_devices_judge(const struct tested_module *tested, const struct facts *facts,
			  const char *const *slots);

#endif
