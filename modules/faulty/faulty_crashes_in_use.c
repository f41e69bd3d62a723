// SPDX-License-Identifier: GPL-2.0
/* Reading /dev/faulty_crashes_in_use follows a pointer that an open method should have set. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static const char *text;

static ssize_t faulty_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	return simple_read_from_buffer(to, size, offset, text, strlen(READ_ONCE(text))); /* Bug. */
}

static const struct file_operations faulty_fops = {
	.owner = THIS_MODULE,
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

MODULE_DESCRIPTION("A deliberate bug: crashes in use");
MODULE_LICENSE("GPL");
