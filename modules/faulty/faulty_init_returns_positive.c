// SPDX-License-Identifier: GPL-2.0
/* Init returns a count. The loader expects 0 or a negative errno, and logs a warning. */
#include <linux/module.h>

static int __init faulty_init(void)
{
	return 1; /* Bug: this means "one device found", but success must be 0. */
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: init returns positive");
MODULE_LICENSE("GPL");
