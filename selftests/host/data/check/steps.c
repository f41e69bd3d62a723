// SPDX-License-Identifier: GPL-2.0
/* Init has three steps, and fail=N makes step N fail. Only the first failure is handled well. */
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

static int fail;
module_param(fail, int, 0444);
MODULE_PARM_DESC(fail, "The step that fails");

static struct proc_dir_entry *folder;
static struct kobject *object;

static int __init steps_init(void)
{
	folder = fail == 1 ? NULL : proc_mkdir("steps", NULL);
	if (!folder)
		return -ENODEV;
	if (fail == 2)
		return -ENODEV; /* leaves the folder */
	object = fail == 3 ? NULL : kobject_create_and_add("steps", NULL);
	return 0; /* swallows the error */
}
module_init(steps_init);

static void __exit steps_exit(void)
{
	kobject_uevent(object, KOBJ_CHANGE);
	kobject_put(object);
	proc_remove(folder);
}
module_exit(steps_exit);

MODULE_DESCRIPTION("An init that can be failed step by step");
MODULE_LICENSE("GPL");
