// SPDX-License-Identifier: GPL-2.0
/* Ends a guest in the way that how= names. */
#include <linux/module.h>
#include <linux/string.h>

static char *how = "";
module_param(how, charp, 0);

static int *volatile nowhere;

static noinline void wreck_spin(void)
{
	local_irq_disable();
	for (;;)
		cpu_relax();
}

static int __init wreck_init(void)
{
	if (!strcmp(how, "oops"))
		*nowhere = 1;
	if (!strcmp(how, "panic"))
		panic("on purpose");
	if (!strcmp(how, "spin"))
		wreck_spin();
	return 0;
}
module_init(wreck_init);

MODULE_DESCRIPTION("Ends a guest on purpose");
MODULE_LICENSE("GPL");
