// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a file in /proc, and a read of that file then crashes the kernel. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

static int show(struct seq_file *out, void *unused)
{
	seq_puts(out, "still here\n");
	return 0;
}

static int __init faulty_init(void)
{
	return proc_create_single("faulty", 0444, NULL, show) ? 0 : -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no remove_proc_entry("faulty", NULL). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left proc entry");
MODULE_LICENSE("GPL");
