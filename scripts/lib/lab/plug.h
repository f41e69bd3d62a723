/* SPDX-License-Identifier: GPL-2.0 */
/* Plugs emulated devices into a running guest, and unplugs them. */
#ifndef MODLAB_LAB_PLUG_H
#define MODLAB_LAB_PLUG_H

#include "qemu/host/vm.h"
#include "scripts/lib/lab/device_spec.h"

/*
 * Serves the guest's `plug` and `unplug` commands; use it as vm_command.on_request. It allows only
 * devices and properties that give no access to the host's files or network. It ignores @data.
 */
int lab_plug_request(struct vm *vm, char **words, GString *reply, void *data);

/* Returns QEMU's arguments for the hot-plug ports of @arch, and then any arguments in @more. */
char **lab_plug_qemu_args(const struct arch *arch, const char *const *more);

/*
 * Plugs a device, and returns the id for lab_unplug_device(). It allows every device, so @spec must
 * come from the user and never from the guest. If QEMU cannot hot-plug the device, it returns NULL
 * without setting @error. For an unknown type, the error suggests the nearest name among QEMU's
 * types and @more_types, which may be NULL.
 */
[[nodiscard]] char *lab_plug_device(struct vm *vm, const struct device_spec *spec,
				    const char *const *more_types, GError **error);

/* Unplugs a device, and waits until the guest has released it. A @timeout_s of 0 is no limit. */
[[nodiscard]] bool lab_unplug_device(struct vm *vm, const char *id, unsigned int timeout_s,
				     GError **error);

#endif
