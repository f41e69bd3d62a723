// SPDX-License-Identifier: GPL-2.0
/* Init ignores an error, and exit then closes a file that was never opened. */
#include <linux/fs.h>
#include <linux/module.h>

static struct file *settings;

static int __init faulty_init(void)
{
	settings = filp_open("/etc/faulty.conf", O_RDONLY, 0); /* Bug: the result is not checked. */
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	filp_close(settings, NULL);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: exit crashes");
MODULE_LICENSE("GPL");
