/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODLAB_LAB_UDEV_H
#define MODLAB_LAB_UDEV_H

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/fileset.h"

/* Adds systemd-udevd, its standard rules and kmod to a guest, from the distribution's packages. */
[[nodiscard]] bool lab_udev_add_files(const struct arch *arch, struct fileset *files,
				      GError **error);

#endif
