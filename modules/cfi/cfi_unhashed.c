// SPDX-License-Identifier: GPL-2.0
/*
 * Correct code without type hashes, as a compiler that knows nothing of kCFI would leave it. All
 * that the loader compares is in order, so nothing is amiss until it calls the init function.
 */
#include <linux/module.h>

static int __init cfi_unhashed_init(void)
{
	return 0;
}

module_init(cfi_unhashed_init);

MODULE_DESCRIPTION("Built without control-flow integrity");
MODULE_LICENSE("GPL");
