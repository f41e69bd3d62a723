// SPDX-License-Identifier: GPL-2.0
/*
 * Init and exit take two locks in opposite orders. That never deadlocks here, yet lockdep sees it.
 */
#include <linux/module.h>
#include <linux/mutex.h>

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);

static int __init faulty_init(void)
{
	mutex_lock(&first);
	mutex_lock(&second);
	mutex_unlock(&second);
	mutex_unlock(&first);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	mutex_lock(&second);
	mutex_lock(&first); /* Bug. */
	mutex_unlock(&first);
	mutex_unlock(&second);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: locking bug");
MODULE_LICENSE("GPL");
