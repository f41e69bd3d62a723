// SPDX-License-Identifier: GPL-2.0
/*
 * When a program mounts a file system type that the kernel does not know, the kernel runs modprobe
 * for "fs-TYPE". The device manager is not involved.
 *
 *	# mount -t demofs none /mnt
 *	# grep demo_fs /proc/modules
 *	demo_fs 12288 1 - Live ...
 */
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/module.h>

#define DEMOFS_MAGIC 0x64656d6f

static int demofs_fill_super(struct super_block *sb, struct fs_context *context)
{
	static const struct tree_descr no_files[] = { { .name = "" } };

	return simple_fill_super(sb, DEMOFS_MAGIC, no_files);
}

static int demofs_get_tree(struct fs_context *context)
{
	return get_tree_nodev(context, demofs_fill_super);
}

static const struct fs_context_operations demofs_context_ops = {
	.get_tree = demofs_get_tree,
};

static int demofs_init_context(struct fs_context *context)
{
	context->ops = &demofs_context_ops;
	return 0;
}

static struct file_system_type demofs_type = {
	.owner = THIS_MODULE,
	.name = "demofs",
	.init_fs_context = demofs_init_context,
	.kill_sb = kill_anon_super,
};
MODULE_ALIAS_FS("demofs");

static int __init demo_fs_init(void)
{
	return register_filesystem(&demofs_type);
}

static void __exit demo_fs_exit(void)
{
	unregister_filesystem(&demofs_type);
}

module_init(demo_fs_init);
module_exit(demo_fs_exit);

MODULE_DESCRIPTION("An empty file system that mount loads");
MODULE_LICENSE("GPL");
