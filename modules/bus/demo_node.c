// SPDX-License-Identifier: GPL-2.0
/*
 * When a program opens a device node that has no driver, the kernel runs modprobe for
 * "char-major-MAJOR-MINOR". The node must exist first. A system with udev creates it at boot,
 * because of the "devname" alias. With mdev, you create it yourself.
 *
 *	# mknod /dev/demo_node c 10 240
 *	# cat /dev/demo_node
 *	Loaded on demand
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

/* The node is created before the module loads, so the minor is fixed. 240 is for local use. */
#define DEMO_NODE_MINOR 240

static ssize_t node_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	static const char text[] = "Loaded on demand\n";

	return simple_read_from_buffer(buffer, size, position, text, sizeof(text) - 1);
}

static const struct file_operations node_fops = {
	.owner = THIS_MODULE,
	.read = node_read,
};

static struct miscdevice node_device = {
	.minor = DEMO_NODE_MINOR,
	.name = "demo_node",
	.fops = &node_fops,
};
module_misc_device(node_device);

MODULE_ALIAS_MISCDEV(DEMO_NODE_MINOR);
MODULE_ALIAS("devname:demo_node");
MODULE_DESCRIPTION("A device that is loaded when its node is opened");
MODULE_LICENSE("GPL");
