// SPDX-License-Identifier: GPL-2.0
/* A buffer has no room for the NUL at the end of the string that is copied into it. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *name = "mischief";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "The text to copy");

static char *copy;

static int __init faulty_init(void)
{
	size_t length = strlen(name);

	copy = kmalloc(length, GFP_KERNEL); /* Bug: one byte short. */
	if (!copy)
		return -ENOMEM;
	memcpy(copy, name, length);
	copy[length] = '\0';
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kfree(copy);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: memory corruption");
MODULE_LICENSE("GPL");
