// SPDX-License-Identifier: GPL-2.0
/* Init sleeps with a spinlock held, which could leave another processor spinning for ever. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/spinlock.h>

static DEFINE_SPINLOCK(lock);

static int __init faulty_init(void)
{
	spin_lock(&lock);
	msleep(20); /* Bug. */
	spin_unlock(&lock);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: sleeps while atomic");
MODULE_LICENSE("GPL");
