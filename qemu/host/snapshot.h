/* SPDX-License-Identifier: GPL-2.0 */
/* Guests that are restored from a snapshot. Private to qemu/host. */
#ifndef MODLAB_HOST_SNAPSHOT_H
#define MODLAB_HOST_SNAPSHOT_H

#include "qemu/host/machine.h"

/* Restores the snapshot for @launch, after making it if it is missing or does not work. */
[[nodiscard]] struct vm *vm_restore_guest(const struct launch *launch, unsigned int patience_s,
					  GError **error);

#endif
