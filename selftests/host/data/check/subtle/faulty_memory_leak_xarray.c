// SPDX-License-Identifier: GPL-2.0
/* Exit lacks xa_destroy(). */
#include <linux/module.h>
#include <linux/xarray.h>

static DEFINE_XARRAY(table);

static int __init case_init(void)
{
	return xa_err(xa_store(&table, 1000, xa_mk_value(1), GFP_KERNEL));
}
module_init(case_init);

static void __exit case_exit(void)
{
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
