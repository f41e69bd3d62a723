// SPDX-License-Identifier: GPL-2.0
/* A compiler that optimises for size puts a copy of kzalloc() into this module. */
#include <linux/module.h>
#include <linux/slab.h>

static unsigned int size = 10;
module_param(size, uint, 0);

static void *buffers[3];

static int __init case_init(void)
{
	buffers[0] = kzalloc(size, GFP_KERNEL);
	buffers[1] = kzalloc(size + 1, GFP_KERNEL);
	buffers[2] = kzalloc(size + 2, GFP_KERNEL);
	return 0;
}
module_init(case_init);

static void __exit case_exit(void)
{
	kfree(buffers[0]);
	kfree(buffers[2]);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
