// SPDX-License-Identifier: GPL-2.0
/* If the allocation of the buffer fails, init does not destroy its workqueue. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

static struct workqueue_struct *queue;
static void *buffer;

static int __init case_init(void)
{
	queue = alloc_workqueue("queue", 0, 0);
	if (!queue)
		return -ENOMEM;
	buffer = kmalloc(64, GFP_KERNEL);
	return buffer ? 0 : -ENOMEM;
}
module_init(case_init);

static void __exit case_exit(void)
{
	kfree(buffer);
	destroy_workqueue(queue);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
