// SPDX-License-Identifier: GPL-2.0
/* The device has no owner, no node, and a minor other than 0. */
#include <linux/cdev.h>
#include <linux/fs.h>
#include <linux/module.h>

static const struct file_operations operations = { .open = nonseekable_open };
static struct cdev device;
static dev_t number;

static int __init case_init(void)
{
	int err = alloc_chrdev_region(&number, 5, 1, "minor");

	if (err)
		return err;
	cdev_init(&device, &operations);
	return cdev_add(&device, number, 1);
}
module_init(case_init);

static void __exit case_exit(void)
{
	cdev_del(&device);
	unregister_chrdev_region(number, 1);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
