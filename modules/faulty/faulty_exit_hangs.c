// SPDX-License-Identifier: GPL-2.0
/* Exit waits for a thread that never checks whether it should stop. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

static struct task_struct *thread;
static DECLARE_COMPLETION(started);

static int idle(void *unused)
{
	complete(&started);
	while (true) /* Bug: this must test kthread_should_stop(). */
		msleep(100);
	return 0;
}

static int __init faulty_init(void)
{
	thread = kthread_run(idle, NULL, "faulty_idle");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	wait_for_completion(&started);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kthread_stop(thread);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: exit hangs");
MODULE_LICENSE("GPL");
