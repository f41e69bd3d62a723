// SPDX-License-Identifier: GPL-2.0
/* Prints words that look like a report, and makes real ones on request. */
#include <linux/delay.h>
#include <linux/module.h>

static bool warn, sleep;
module_param(warn, bool, 0);
module_param(sleep, bool, 0);

static unsigned int flood;
module_param(flood, uint, 0);

static DEFINE_SPINLOCK(lock);

static int __init noisy_init(void)
{
	pr_warn("WARNING: the fan is slow\n");
	/* The guest's agent must not get to read the warning before the flood. */
	preempt_disable();
	WARN(warn, "a real warning\n");
	for (unsigned int i = 0; i < flood; i++)
		pr_info("%900u\n", i);
	preempt_enable();
	if (sleep) {
		spin_lock(&lock);
		msleep(20);
		spin_unlock(&lock);
	}
	return 0;
}
module_init(noisy_init);

MODULE_DESCRIPTION("Fills the kernel's log");
MODULE_LICENSE("GPL");
