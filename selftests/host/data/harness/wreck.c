// SPDX-License-Identifier: GPL-2.0
/* Crashes or hangs the guest in the way that the parameter how= names. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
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

/* This address is mapped in the loading process, so the read faults only with SMAP or PAN. */
static noinline void wreck_read_user_memory(void)
{
	pr_info("read %#x\n", READ_ONCE(*(char *)current->mm->arg_start));
}

static int __init wreck_init(void)
{
	if (!strcmp(how, "oops"))
		*nowhere = 1;
	if (!strcmp(how, "panic"))
		panic("on purpose");
	if (!strcmp(how, "spin"))
		wreck_spin();
	if (!strcmp(how, "user"))
		wreck_read_user_memory();
	return 0;
}
module_init(wreck_init);

MODULE_DESCRIPTION("Ends a guest on purpose");
MODULE_LICENSE("GPL");
