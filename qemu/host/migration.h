/* SPDX-License-Identifier: GPL-2.0 */
/* A machine's state, without its RAM, to and from a file. Private to qemu/host. */
#ifndef MODLAB_HOST_MIGRATION_H
#define MODLAB_HOST_MIGRATION_H

#include "qemu/host/machine.h"

/* The machine is stopped afterwards. */
[[nodiscard]] bool vm_migration_save(struct vm *vm, const char *path, GError **error);

/* For a machine that was started with -incoming defer. */
[[nodiscard]] bool vm_migration_load(struct vm *vm, const char *path, GError **error);

#endif
