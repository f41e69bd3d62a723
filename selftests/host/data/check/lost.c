// SPDX-License-Identifier: GPL-2.0
/* Each write to the parameter loses an object that the kernel has allocated. */
#include <linux/mempool.h>
#include <linux/module.h>

static int lose(const char *text, const struct kernel_param *param)
{
	return mempool_create_kmalloc_pool(1, 100) ? 0 : -ENOMEM;
}

static const struct kernel_param_ops lose_ops = { .set = lose };
module_param_cb(lose, &lose_ops, NULL, 0200);

static int __init case_init(void)
{
	return 0;
}
module_init(case_init);

static void __exit case_exit(void)
{
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
