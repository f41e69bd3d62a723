/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's root file system. */
#ifndef MODLAB_HOST_INITRAMFS_H
#define MODLAB_HOST_INITRAMFS_H

#include "qemu/host/vm.h"

/* The agent, busybox, and what @config adds, which must outlive the result. */
[[nodiscard]] struct fileset *vm_initramfs_files(const struct vm_config *config, GError **error);

/* Returns a file that exists in memory only, holding @files as a cpio archive; or -1. */
[[nodiscard]] int vm_initramfs_write(const struct fileset *files, GError **error);

#endif
