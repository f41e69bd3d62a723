// SPDX-License-Identifier: GPL-2.0
/* Init writes through a pointer that was never set. */
#include <linux/module.h>

struct counter {
	int value;
};

static struct counter *counter;

static int __init faulty_init(void)
{
	READ_ONCE(counter)->value = 1; /* Bug: the pointer is still NULL. */
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: init crashes");
MODULE_LICENSE("GPL");
