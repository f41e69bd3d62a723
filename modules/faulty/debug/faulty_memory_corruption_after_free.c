// SPDX-License-Identifier: GPL-2.0
/* Exit reads an object that it has just freed. Only KASAN detects this. */
#include <linux/module.h>
#include <linux/slab.h>

static int *counter;

static int __init faulty_init(void)
{
	counter = kzalloc(sizeof(*counter), GFP_KERNEL);
	return counter ? 0 : -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kfree(counter);
	pr_info("counted to %d\n", *counter); /* Bug. */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: memory corruption after free");
MODULE_LICENSE("GPL");
