// SPDX-License-Identifier: GPL-2.0
/*
 * Licences and namespaces are checked by modpost and the loader, and built-in code is linked
 * without either check. So this calls two GPL-only functions under a proprietary tag, one of them
 * from a namespace that it does not import.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "../demo/demo_provider.h"

static int __init builtin_unchecked_init(void)
{
	pr_info("GPL-only: 6 * 7 = %d\n", modlab_demo_multiply(6, 7));
	pr_info("namespaced: 7 squared = %d\n", modlab_demo_square(7));
	return 0;
}

module_init(builtin_unchecked_init);

MODULE_DESCRIPTION("Uses symbols that it would be refused as a loadable module");
MODULE_LICENSE("Proprietary");
