// SPDX-License-Identifier: GPL-2.0
/* If the second allocation fails, init returns without freeing the first. */
#include <linux/module.h>
#include <linux/slab.h>

static void *input;
static void *output;

static int __init faulty_init(void)
{
	input = kmalloc(256, GFP_KERNEL);
	if (!input)
		return -ENOMEM;
	output = kmalloc(512, GFP_KERNEL);
	if (!output)
		return -ENOMEM; /* Bug: input is lost. */
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kfree(output);
	kfree(input);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: memory leak unwinding");
MODULE_LICENSE("GPL");
