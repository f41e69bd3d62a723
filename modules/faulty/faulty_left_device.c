// SPDX-License-Identifier: GPL-2.0
/* Exit leaves its device registered, and the node in /dev with it. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static const struct file_operations faulty_fops = {
	.owner = THIS_MODULE,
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
	/* Bug: no misc_deregister(&device). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left device");
MODULE_LICENSE("GPL");
