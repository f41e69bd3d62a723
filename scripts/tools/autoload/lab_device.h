/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The "lab-" devices, which QEMU cannot plug. The module lab_board creates some of them in a
 * running guest. The others are entries in the guest's ACPI tables, DMI strings or device tree.
 */
#ifndef MODLAB_AUTOLOAD_LAB_DEVICE_H
#define MODLAB_AUTOLOAD_LAB_DEVICE_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/lab/plug.h"

/* The arguments with which QEMU starts a guest that has the device from power-on. */
struct boot_device {
	struct args qemu_args;
	struct cache_entry *entry; /* holds the file that the arguments name; may be NULL */
};

void autoload_boot_device_clear(struct boot_device *setup);

struct lab_device {
	const char *type;
	const char *option; /* the kernel option that the device needs, or NULL */
	const char *const *keys; /* the names of its properties */

	/* For a device of lab_board: its name's length limit. Some kernels allow less. */
	size_t name_limit;

	/* For the other devices: fills in @setup. @plain is a running guest without the device. */
	bool (*set_up)(const struct device_spec *spec, struct vm *plain, struct boot_device *setup,
		       GError **error);
};

/* Returns the types of all lab devices, followed by NULL. */
const char *const *autoload_lab_device_types(void);

/* Returns NULL if @type is not a lab device. */
const struct lab_device *autoload_lab_device_find(const char *type);

/* Fails if @spec has an invalid property, or if @kernel does not support the device's bus. */
[[nodiscard]] bool autoload_lab_device_check(const struct lab_device *device,
					     const struct device_spec *spec,
					     const struct kernel *kernel, GError **error);

#endif
