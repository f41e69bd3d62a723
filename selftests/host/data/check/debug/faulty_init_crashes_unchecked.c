// SPDX-License-Identifier: GPL-2.0
/* Init uses an allocation without checking it. */
#include <linux/module.h>
#include <linux/slab.h>

static int *counter;

static int __init case_init(void)
{
	counter = kmalloc(sizeof(*counter), GFP_KERNEL);
	WRITE_ONCE(*counter, 1);
	return 0;
}
module_init(case_init);

static void __exit case_exit(void)
{
	kfree(counter);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
