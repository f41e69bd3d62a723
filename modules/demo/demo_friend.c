// SPDX-License-Identifier: GPL-2.0
/*
 * This module may call demo_private's function, because the export lists the name "demo_friend".
 * Under a name that is not listed, the same source does not build. There is no MODULE_IMPORT_NS()
 * here: the build and the loader both refuse a module that imports a "module:" namespace.
 *
 *	# modprobe demo_friend
 *	demo_friend: the secret is 42
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "demo_private.h"

static int __init demo_friend_init(void)
{
	pr_info("the secret is %d\n", modlab_demo_secret());
	return 0;
}

/* There is nothing to undo, but without an exit function the module would be permanent. */
static void __exit demo_friend_exit(void)
{
}

module_init(demo_friend_init);
module_exit(demo_friend_exit);

MODULE_DESCRIPTION("Calls the function that demo_private exports for it");
MODULE_LICENSE("GPL");
