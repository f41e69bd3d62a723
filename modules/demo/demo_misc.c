// SPDX-License-Identifier: GPL-2.0
/*
 * This module provides a character device. It cannot be removed while the device is open.
 *
 *	# modprobe demo_misc
 *	# cat /dev/demo_misc
 *	Hello from /dev/demo_misc
 *	# exec 3< /dev/demo_misc
 *	# cat /sys/module/demo_misc/refcnt
 *	1
 *
 * Now rmmod fails with EAGAIN, until `exec 3<&-` closes the file.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static const char greeting[] = "Hello from /dev/demo_misc\n";

static ssize_t demo_misc_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	return simple_read_from_buffer(buffer, size, offset, greeting, sizeof(greeting) - 1);
}

static const struct file_operations demo_misc_fops = {
	/*
	 * Each open file holds a reference to the owner. Without this line rmmod would succeed, and
	 * the next read would jump into freed memory.
	 */
	.owner = THIS_MODULE,
	.read = demo_misc_read,
	.llseek = default_llseek,
};

static struct miscdevice demo_misc_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "demo_misc",
	.fops = &demo_misc_fops,
	.mode = 0444,
};

/* This macro defines init and exit functions that call misc_register() and misc_deregister(). */
module_misc_device(demo_misc_device);

MODULE_DESCRIPTION("A character device that pins its module while open");
MODULE_LICENSE("GPL");
