// SPDX-License-Identifier: GPL-2.0
/* Exit removes a proc entry by the wrong name, one that init never made. */
#include <linux/module.h>
#include <linux/proc_fs.h>

static int __init faulty_init(void)
{
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	remove_proc_entry("faulty_never_made", NULL); /* Bug. */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: kernel warning");
MODULE_LICENSE("GPL");
