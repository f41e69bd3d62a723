// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a thread that has none of the module's code on its stack. */
#include <linux/kthread.h>
#include <linux/module.h>

static int __init case_init(void)
{
	return PTR_ERR_OR_ZERO(kthread_create_worker(0, "idler"));
}
module_init(case_init);

static void __exit case_exit(void)
{
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
