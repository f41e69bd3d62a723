// SPDX-License-Identifier: GPL-2.0
/* A timer sleeps, a second after the load. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/timer.h>

static void expire(struct timer_list *timer)
{
	msleep(20);
}

static DEFINE_TIMER(timer, expire);

static int __init case_init(void)
{
	mod_timer(&timer, jiffies + HZ);
	return 0;
}
module_init(case_init);

static void __exit case_exit(void)
{
	timer_delete_sync(&timer);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
