// SPDX-License-Identifier: GPL-2.0
/* kmalloc_nolock() has no tracepoint. The module leaks one of these three objects. */
#include <linux/module.h>
#include <linux/slab.h>

struct item {
	struct kvfree_rcu_head head;
};

static void *volatile lost;

static int __init nolock_init(void)
{
	struct item *item = kmalloc(sizeof(*item), GFP_KERNEL);

#ifdef kfree_rcu_nolock
	kfree_rcu_nolock(item, head);
#else
	kfree(item);
#endif
	kfree_nolock(kmalloc_nolock(40, 0, NUMA_NO_NODE));
	lost = kmalloc_nolock(77, 0, NUMA_NO_NODE);
	return 0;
}
module_init(nolock_init);

static void __exit nolock_exit(void)
{
}
module_exit(nolock_exit);

MODULE_DESCRIPTION("Leaks what kmalloc_nolock() gave");
MODULE_LICENSE("GPL");
