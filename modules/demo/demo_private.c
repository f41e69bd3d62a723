// SPDX-License-Identifier: GPL-2.0
/*
 * With EXPORT_SYMBOL_FOR_MODULES(), the exporter chooses which modules may use a symbol. It lists
 * their names with commas between them, and a name that ends in "*" is a prefix. The export is
 * GPL-only, and its namespace is "module:" followed by that list.
 *
 *	# modprobe demo_friend
 *	# ls /sys/module/demo_private/holders
 *	demo_friend
 *
 * Kernels before Linux 6.16 lack this macro, so compat.h uses EXPORT_SYMBOL_GPL() for them.
 */
#include <linux/export.h>
#include <linux/module.h>

#include "../include/compat.h"
#include "demo_private.h"

int modlab_demo_secret(void)
{
	return 42;
}
EXPORT_SYMBOL_FOR_MODULES(modlab_demo_secret, "demo_friend,demo_family_*");

MODULE_DESCRIPTION("Exports a function to named modules only");
MODULE_LICENSE("GPL");
