// SPDX-License-Identifier: GPL-2.0
/* Exit leaves work that keeps queueing itself. */
#include <linux/module.h>
#include <linux/workqueue.h>

static void poll_device(struct work_struct *work)
{
	schedule_delayed_work(to_delayed_work(work), HZ);
}

static DECLARE_DELAYED_WORK(poll_work, poll_device);

static int __init faulty_init(void)
{
	schedule_delayed_work(&poll_work, HZ);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no cancel_delayed_work_sync(&poll_work). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left work");
MODULE_LICENSE("GPL");
