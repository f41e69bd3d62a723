// SPDX-License-Identifier: GPL-2.0
/* Warns or crashes on request, to check that the test runner notices. */
#include <linux/module.h>

static bool warn;
module_param(warn, bool, 0);

static bool other;
module_param(other, bool, 0);

static bool talk;
module_param(talk, bool, 0);

static bool oops;
module_param(oops, bool, 0);

static int __init mischief_init(void)
{
	WARN(warn, "mischief was asked to warn\n");
	if (talk) {
		pr_warn("WARNING: mischief was asked to warn, and only talks\n");
		pr_err("BUG: there is none\n");
	}
	WARN(other, "another matter\n");
	BUG_ON(oops);
	return 0;
}
module_init(mischief_init);

static void __exit mischief_exit(void)
{
}
module_exit(mischief_exit);

MODULE_DESCRIPTION("Warns or oopses on request");
MODULE_LICENSE("GPL");
