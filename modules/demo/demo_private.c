// SPDX-License-Identifier: GPL-2.0
/*
 * Any module may import a namespace, but here the exporter chooses who may call it. It lists their
 * names, with commas between them, and a name that ends in "*" is a prefix. The export is GPL-only,
 * and its namespace is "module:" followed by that list.
 *
 *	# modprobe demo_friend
 *	# ls /sys/module/demo_private/holders
 *	demo_friend
 *
 * Kernels before Linux 6.16 cannot do this. There, compat.h makes it an ordinary GPL-only export.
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
