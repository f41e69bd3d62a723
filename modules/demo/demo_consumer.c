// SPDX-License-Identifier: GPL-2.0
/*
 * This module depends on demo_provider, because it calls that module's functions. modprobe loads
 * the provider first. insmod does not, so it fails with "Unknown symbol". The provider cannot be
 * removed while this module is loaded.
 *
 *	# modprobe demo_consumer
 *	demo_consumer: 2 + 3 = 5, 2 * 3 = 6, 3 squared = 9
 *	# ls /sys/module/demo_provider/holders
 *	demo_consumer
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "../include/compat.h"
#include "demo_provider.h"

static int __init demo_consumer_init(void)
{
	pr_info("2 + 3 = %d, 2 * 3 = %d, 3 squared = %d\n", modlab_demo_add(2, 3),
		modlab_demo_multiply(2, 3), modlab_demo_square(3));
	return 0;
}

/* There is nothing to undo, but without an exit function the module would be permanent. */
static void __exit demo_consumer_exit(void)
{
}

module_init(demo_consumer_init);
module_exit(demo_consumer_exit);

/* modlab_demo_square() needs this import. Without it, the build and the load both fail. */
MODULE_IMPORT_NS(COMPAT_NS(MODLAB_DEMO));

MODULE_DESCRIPTION("Calls the functions that demo_provider exports");
MODULE_LICENSE("GPL");
