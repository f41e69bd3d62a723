// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a debugfs file that shows a variable which no longer exists. */
#include <linux/debugfs.h>
#include <linux/module.h>

static u32 counter;

static int __init faulty_init(void)
{
	debugfs_create_u32("counter", 0444, debugfs_create_dir("faulty", NULL), &counter);
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no debugfs_remove_recursive(). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left debugfs entry");
MODULE_LICENSE("GPL");
