// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a timer pending. The kernel crashes when it fires, a minute later. */
#include <linux/module.h>
#include <linux/timer.h>

static void expire(struct timer_list *timer)
{
	pr_info("time is up\n");
}

static DEFINE_TIMER(timer, expire);

static int __init faulty_init(void)
{
	mod_timer(&timer, jiffies + 60 * HZ);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no timer_delete_sync(&timer). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left timer");
MODULE_LICENSE("GPL");
