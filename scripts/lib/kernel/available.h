/* SPDX-License-Identifier: GPL-2.0 */
/* The kernels that --kernel can name by their series. */
#ifndef MODLAB_KERNEL_AVAILABLE_H
#define MODLAB_KERNEL_AVAILABLE_H

#include "scripts/lib/base/arch.h"

struct kernel_offer {
	char *spec; /* for --kernel: "distro:6.12" */
	char *version; /* of the package */
	const char *suite; /* the Debian suite; NULL if the host's apt sources have the package */
	bool is_latest; /* "distro:latest" or "lab:latest" selects this offer */
};

/* Returns struct kernel_offer items: packaged kernels, then packaged sources, oldest first. */
[[nodiscard]] GPtrArray *kernel_list_available(const struct arch *arch, GError **error);

#endif
