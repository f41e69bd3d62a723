/* SPDX-License-Identifier: GPL-2.0 */
/* Booting a guest until it is ready for commands. Private to qemu/host. */
#ifndef MODLAB_HOST_BOOT_H
#define MODLAB_HOST_BOOT_H

#include "qemu/host/machine.h"

/*
 * Boots, within @patience_s, and runs the config's prepare script. A boot that a busy host has
 * spoilt is repeated.
 */
[[nodiscard]] struct vm *vm_boot_guest(const struct launch *launch, unsigned int patience_s,
				       GError **error);

/* Gives a booted or restored guest the time of day and fresh entropy. */
[[nodiscard]] bool vm_wake_guest(struct vm *vm, GError **error);

#endif
