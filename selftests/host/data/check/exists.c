// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

static int __init exists_init(void)
{
	return -EEXIST;
}
module_init(exists_init);

MODULE_DESCRIPTION("Fails with the error that the loader keeps for itself");
MODULE_LICENSE("GPL");
