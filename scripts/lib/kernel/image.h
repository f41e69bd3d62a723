/* SPDX-License-Identifier: GPL-2.0 */
/* Bootable kernel images. */
#ifndef MODLAB_KERNEL_IMAGE_H
#define MODLAB_KERNEL_IMAGE_H

#include "scripts/lib/base/error.h"

/*
 * Extracts the ELF file from the bzImage @image, and writes it to @vmlinux. If @image is not a
 * bzImage, or is compressed with LZO, the call succeeds and writes nothing.
 */
[[nodiscard]] bool kernel_image_unpack(const char *image, const char *vmlinux, GError **error);

/*
 * Writes to @config the configuration that CONFIG_IKCONFIG embedded in @file. @file is a kernel, a
 * compressed copy of a kernel, or /proc/config.gz. Returns false if @file has no configuration.
 */
bool kernel_image_extract_config(const char *file, const char *config);

#endif
