// SPDX-License-Identifier: GPL-2.0
/* If the allocation of the page fails, init does not free its buffer. */
#include <linux/gfp.h>
#include <linux/module.h>
#include <linux/slab.h>

static void *buffer;
static unsigned long page;

static int __init case_init(void)
{
	buffer = kmalloc(64, GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	page = __get_free_page(GFP_KERNEL);
	return page ? 0 : -ENOMEM;
}
module_init(case_init);

static void __exit case_exit(void)
{
	free_page(page);
	kfree(buffer);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
