// SPDX-License-Identifier: GPL-2.0
/*
 * Built in, this runs before every module_init(), though it is linked after them. In a .ko,
 * fs_initcall() is module_init().
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

static int __init builtin_fs_level_init(void)
{
	const struct module *self = THIS_MODULE;

	pr_info("THIS_MODULE is %s\n", self ? self->name : "NULL");
	return 0;
}

static void __exit builtin_fs_level_exit(void)
{
	pr_info("exit\n");
}

fs_initcall(builtin_fs_level_init);
module_exit(builtin_fs_level_exit);

MODULE_DESCRIPTION("Starts at the level of file systems");
MODULE_LICENSE("GPL");
