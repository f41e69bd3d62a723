// SPDX-License-Identifier: GPL-2.0
/* Init uses one second of CPU time, which takes longer on a busy host. */
#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/sched.h>

#define GAP_NS (200 * NSEC_PER_USEC)

static unsigned int nap;
module_param(nap, uint, 0);
MODULE_PARM_DESC(nap, "Seconds to sleep for besides");

static int __init case_init(void)
{
	u64 last = ktime_get_ns();
	u64 worked = 0;

	while (worked < NSEC_PER_SEC) {
		u64 now = ktime_get_ns();

		worked += min_t(u64, now - last, GAP_NS);
		last = now;
		cond_resched();
	}
	ssleep(nap);
	return -ENODEV;
}
module_init(case_init);

static void __exit case_exit(void)
{
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
