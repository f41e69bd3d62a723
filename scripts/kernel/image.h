/* SPDX-License-Identifier: GPL-2.0 */
/* Bootable kernel images. */
#ifndef MODLAB_KERNEL_IMAGE_H
#define MODLAB_KERNEL_IMAGE_H

#include "scripts/base/error.h"

/* Writes the ELF file that a bzImage carries to @vmlinux. Other images are left alone. */
bool image_unpack(const char *image, const char *vmlinux, GError **error);

#endif
