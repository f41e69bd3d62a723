// SPDX-License-Identifier: GPL-2.0
/* A module with an init function and no exit function can never be unloaded. */
#include <linux/module.h>

static int __init faulty_init(void)
{
	return 0;
}
module_init(faulty_init);

MODULE_DESCRIPTION("A deliberate bug: no exit");
MODULE_LICENSE("GPL");
