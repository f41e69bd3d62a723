// SPDX-License-Identifier: GPL-2.0
/*
 * An open file does not pin a module unless its operations name their owner. After rmmod, the next
 * read jumps into freed memory.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static ssize_t faulty_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	return 0;
}

static const struct file_operations faulty_fops = {
	/* Bug: no .owner = THIS_MODULE. */
	.read = faulty_read,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &faulty_fops,
};

static int __init faulty_init(void)
{
	return misc_register(&device);
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	misc_deregister(&device);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: unloads while open");
MODULE_LICENSE("GPL");
