// SPDX-License-Identifier: GPL-2.0
/* Exit does not release its major number, so each load uses up another one. */
#include <linux/fs.h>
#include <linux/module.h>

static dev_t number;

static int __init faulty_init(void)
{
	return alloc_chrdev_region(&number, 0, 1, "faulty");
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no unregister_chrdev_region(number, 1). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left device number");
MODULE_LICENSE("GPL");
