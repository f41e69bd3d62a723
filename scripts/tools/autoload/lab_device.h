/* SPDX-License-Identifier: GPL-2.0 */
/* The lab's own devices: those of the lab board, and those that the firmware describes. */
#ifndef MODLAB_AUTOLOAD_LAB_DEVICE_H
#define MODLAB_AUTOLOAD_LAB_DEVICE_H

#include "scripts/lib/kernel/kernel.h"
#include "scripts/lib/lab/plug.h"

/* What a machine needs to have a device from power-on. */
struct fitting {
	GPtrArray *qemu_args; /* NULL-terminated */
	struct cache_entry *entry; /* with the file that they name, or NULL */
};

void autoload_fitting_clear(struct fitting *fitting);

struct lab_device {
	const char *type;
	const char *option; /* that the kernel needs, or NULL */
	const char *const *keys;

	/* For a device on the lab board, the longest name that its bus takes in any kernel. */
	size_t name_limit;

	/* For any other. @plain is a guest without the device. */
	bool (*fit)(const struct device_spec *spec, struct vm *plain, struct fitting *fitting,
		    GError **error);
};

/* NULL-terminated. */
const char *const *autoload_lab_device_types(void);

/* NULL for one of QEMU's. */
const struct lab_device *autoload_lab_device_find(const char *type);

/* Fails if @spec has a wrong property, or @kernel lacks the bus. */
[[nodiscard]] bool autoload_lab_device_check(const struct lab_device *device,
					     const struct device_spec *spec,
					     const struct kernel *kernel, GError **error);

#endif
