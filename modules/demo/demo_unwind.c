// SPDX-License-Identifier: GPL-2.0
/*
 * When an init function fails, the kernel frees the module without calling its exit function.
 * So init itself must undo what it has done so far, last step first.
 *
 *	# modprobe demo_unwind
 *	demo_unwind: allocated the buffer
 *	demo_unwind: created /sys/kernel/demo_unwind
 *	demo_unwind: the self-test failed: -5
 *	demo_unwind: removed /sys/kernel/demo_unwind
 *	demo_unwind: freed the buffer
 *
 * modprobe reports the errno that init returned: "Input/output error". busybox's modprobe retries a
 * failed load, so with busybox these lines appear twice. With fail=0 the module loads.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/slab.h>

static bool fail = true;
module_param(fail, bool, 0444);
MODULE_PARM_DESC(fail, "Fail the last step of init (default: yes)");

static void *buffer;
static struct kobject *directory;

static int __init self_test(void)
{
	return fail ? -EIO : 0;
}

/* These two functions are not marked __init or __exit, because both init and exit call them. */
static void remove_directory(void)
{
	kobject_put(directory);
	pr_info("removed /sys/kernel/demo_unwind\n");
}

static void free_buffer(void)
{
	kfree(buffer);
	pr_info("freed the buffer\n");
}

static int __init demo_unwind_init(void)
{
	int err;

	buffer = kzalloc(PAGE_SIZE, GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	pr_info("allocated the buffer\n");

	directory = kobject_create_and_add("demo_unwind", kernel_kobj);
	if (!directory) {
		err = -ENOMEM;
		goto err_free_buffer;
	}
	pr_info("created /sys/kernel/demo_unwind\n");

	err = self_test();
	if (err) {
		pr_info("the self-test failed: %d\n", err);
		goto err_remove_directory;
	}
	return 0;

err_remove_directory:
	remove_directory();
err_free_buffer:
	free_buffer();
	return err;
}

static void __exit demo_unwind_exit(void)
{
	remove_directory();
	free_buffer();
}

module_init(demo_unwind_init);
module_exit(demo_unwind_exit);

MODULE_DESCRIPTION("Fails in init and undoes its earlier steps");
MODULE_LICENSE("GPL");
