// SPDX-License-Identifier: GPL-2.0
/*
 * The device is registered before its data is ready. Only an open that races with the load can see
 * that.
 */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static const char *greeting;

static int faulty_open(struct inode *inode, struct file *file)
{
	return READ_ONCE(greeting)[0] ? 0 : -ENODATA;
}

static const struct file_operations faulty_fops = {
	.owner = THIS_MODULE,
	.open = faulty_open,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &faulty_fops,
};

static int __init faulty_init(void)
{
	int err = misc_register(&device); /* Bug: this must come last. */

	msleep(20); /* A real driver would set up its hardware here. */
	WRITE_ONCE(greeting, "ready");
	return err;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	misc_deregister(&device);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: cycles fail");
MODULE_LICENSE("GPL");
