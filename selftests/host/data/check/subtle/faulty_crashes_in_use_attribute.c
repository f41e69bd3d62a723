// SPDX-License-Identifier: GPL-2.0
/* Reading a sysfs attribute follows a null pointer. */
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/sysfs.h>

static int *value;

static ssize_t value_show(struct kobject *object, struct kobj_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%d\n", *READ_ONCE(value));
}

static struct kobj_attribute attribute = __ATTR_RO(value);

static int __init case_init(void)
{
	return sysfs_create_file(kernel_kobj, &attribute.attr);
}
module_init(case_init);

static void __exit case_exit(void)
{
	sysfs_remove_file(kernel_kobj, &attribute.attr);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
