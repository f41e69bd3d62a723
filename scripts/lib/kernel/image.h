/* SPDX-License-Identifier: GPL-2.0 */
/* Bootable kernel images. */
#ifndef MODLAB_KERNEL_IMAGE_H
#define MODLAB_KERNEL_IMAGE_H

#include "scripts/lib/base/error.h"

/*
 * Writes the ELF file that a bzImage carries to @vmlinux. Other images are left alone, as is one
 * compressed with LZO.
 */
[[nodiscard]] bool kernel_image_unpack(const char *image, const char *vmlinux, GError **error);

/*
 * Writes to @config the configuration that CONFIG_IKCONFIG left in @file, which is a kernel,
 * plain or compressed as a whole, or /proc/config.gz. Returns false if there is none.
 */
bool kernel_image_extract_config(const char *file, const char *config);

#endif
