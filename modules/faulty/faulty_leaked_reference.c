// SPDX-License-Identifier: GPL-2.0
/* Each open of the device takes a reference to the module, and no close gives it back. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static int faulty_open(struct inode *inode, struct file *file)
{
	if (!try_module_get(THIS_MODULE)) /* Bug: there is no module_put(). */
		return -ENODEV;
	return 0;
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
	return misc_register(&device);
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	misc_deregister(&device);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: leaked reference");
MODULE_LICENSE("GPL");
