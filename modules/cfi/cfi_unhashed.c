// SPDX-License-Identifier: GPL-2.0
/*
 * Correct code without type hashes, as a compiler without kCFI would build it. The module passes
 * all of the loader's checks, so nothing goes wrong until the loader calls the init function.
 */
#include <linux/module.h>

static int __init cfi_unhashed_init(void)
{
	return 0;
}

module_init(cfi_unhashed_init);

MODULE_DESCRIPTION("Built without control-flow integrity");
MODULE_LICENSE("GPL");
