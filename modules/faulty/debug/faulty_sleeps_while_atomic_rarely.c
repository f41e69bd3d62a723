// SPDX-License-Identifier: GPL-2.0
/* An allocation with GFP_KERNEL sleeps only when memory is short, so this passes most tests. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(lock);
static void *buffer;

static int __init faulty_init(void)
{
	spin_lock(&lock);
	buffer = kmalloc(64, GFP_KERNEL); /* Bug. */
	spin_unlock(&lock);
	return buffer ? 0 : -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kfree(buffer);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: sleeps while atomic rarely");
MODULE_LICENSE("GPL");
