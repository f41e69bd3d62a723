// SPDX-License-Identifier: GPL-2.0
/* Exit does not free a buffer from vmalloc(). */
#include <linux/module.h>
#include <linux/vmalloc.h>

static void *buffer;

static int __init faulty_init(void)
{
	buffer = vmalloc(1 << 20);
	return buffer ? 0 : -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no vfree(buffer). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: memory leak vmalloc");
MODULE_LICENSE("GPL");
