// SPDX-License-Identifier: GPL-2.0
/* The exit function returns with a spinlock held. */
#include <linux/module.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(lock);

static void __exit case_exit(void)
{
	spin_lock(&lock);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
