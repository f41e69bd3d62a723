// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "chain.h"

static int __init top_init(void)
{
	pr_info("the chain is %d deep\n", chain_middle() + 1);
	return 0;
}
module_init(top_init);

MODULE_DESCRIPTION("The start of a chain of dependencies");
MODULE_LICENSE("GPL");
