// SPDX-License-Identifier: GPL-2.0
/* Read copies to user memory with memcpy(). That crashes on a CPU with SMAP (x86) or PAN (Arm). */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

static ssize_t faulty_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	static const char text[] = "hello\n";

	if (*offset)
		return 0;
	size = min(size, strlen(text));
	memcpy((char __force *)to, text, size); /* Bug: this needs copy_to_user(). */
	*offset += size;
	return size;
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
module_misc_device(device);

MODULE_DESCRIPTION("A deliberate bug: memcpy() to a user pointer");
MODULE_LICENSE("GPL");
