/* SPDX-License-Identifier: GPL-2.0 */
/* The kernels that --kernel can name by their series. */
#ifndef MODLAB_KERNEL_AVAILABLE_H
#define MODLAB_KERNEL_AVAILABLE_H

#include "scripts/lib/base/arch.h"

struct kernel_offer {
	char *spec; /* for --kernel: "distro:6.12" */
	char *version; /* of the package */
	const char *suite; /* Debian's; NULL if the host's own apt sources have it */
	bool is_latest;
};

/* A struct kernel_offer for each packaged kernel and then each packaged source, oldest first. */
[[nodiscard]] GPtrArray *kernel_list_available(const struct arch *arch, GError **error);

#endif
