// SPDX-License-Identifier: GPL-2.0
/* Exit frees the table, but not the buffer that the table points to. */
#include <linux/module.h>
#include <linux/slab.h>

struct table {
	char *buffer;
};

static struct table *table;

static int __init faulty_init(void)
{
	table = kzalloc(sizeof(*table), GFP_KERNEL);
	if (!table)
		return -ENOMEM;
	table->buffer = kmalloc(1000, GFP_KERNEL);
	if (!table->buffer) {
		kfree(table);
		return -ENOMEM;
	}
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	kfree(table); /* Bug: table->buffer is lost. */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: memory leak");
MODULE_LICENSE("GPL");
