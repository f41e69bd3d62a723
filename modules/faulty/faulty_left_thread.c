// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a thread running, and the kernel then frees the code that the thread executes. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

static int tick(void *unused)
{
	while (!kthread_should_stop())
		msleep(1000);
	return 0;
}

static int __init faulty_init(void)
{
	return PTR_ERR_OR_ZERO(kthread_run(tick, NULL, "faulty_tick"));
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no kthread_stop(). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left thread");
MODULE_LICENSE("GPL");
