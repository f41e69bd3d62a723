/* SPDX-License-Identifier: GPL-2.0 */
/* Plugging emulated devices into a running guest. */
#ifndef MODLAB_LAB_PLUG_H
#define MODLAB_LAB_PLUG_H

#include "qemu/host/vm.h"
#include "scripts/lib/lab/device_spec.h"

/*
 * A vm_command.on_request for the guest's `plug` and `unplug`. It offers only devices and
 * properties that reach nothing of the host's. It keeps no state, and ignores @data.
 */
int lab_plug_request(struct vm *vm, char **words, GString *reply, void *data);

/* QEMU's arguments for the sockets that plugging needs, followed by @more, which may be NULL. */
char **lab_plug_qemu_args(const struct arch *arch, const char *const *more);

/*
 * Plugs any device, so @spec must be the user's and not the guest's. Returns the id to unplug it
 * by. If the device can only be there from power-on, that is NULL and there is no error. A
 * misspelt type is compared with QEMU's and with @more_types, which may be NULL.
 */
[[nodiscard]] char *lab_plug_device(struct vm *vm, const struct device_spec *spec,
				    const char *const *more_types, GError **error);

/* Returns when the device is gone, which takes the guest's consent for PCI. 0 means no timeout. */
[[nodiscard]] bool lab_unplug_device(struct vm *vm, const char *id, unsigned int timeout_s,
				     GError **error);

#endif
