// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a function of the wrong type behind one pointer: wrong=init, wrong=exit or wrong=callback.
 * The call works on every calling convention, so only control-flow integrity can notice.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/string.h>

static long impostor(void)
{
	pr_info("the %s ran\n", __func__);
	return 0;
}

static int genuine(void)
{
	pr_info("the %s callback ran\n", __func__);
	return 0;
}

static int (*callback)(void) = genuine;

/* A setter runs before the loader reads either of the module's own pointers. */
static int wrong_set(const char *pointer, const struct kernel_param *param)
{
	if (!strcmp(pointer, "init"))
		THIS_MODULE->init = (void *)impostor;
#ifdef CONFIG_MODULE_UNLOAD
	else if (!strcmp(pointer, "exit"))
		THIS_MODULE->exit = (void *)impostor;
#endif
	else if (!strcmp(pointer, "callback"))
		callback = (void *)impostor;
	else
		return -EINVAL;
	return 0;
}

static const struct kernel_param_ops wrong_ops = { .set = wrong_set };
module_param_cb(wrong, &wrong_ops, NULL, 0);
MODULE_PARM_DESC(wrong, "init, exit or callback");

static int __init cfi_mistyped_init(void)
{
	/* Without READ_ONCE() the compiler might call both candidates directly. */
	return READ_ONCE(callback)();
}

static void __exit cfi_mistyped_exit(void)
{
	pr_info("the genuine exit ran\n");
}

module_init(cfi_mistyped_init);
module_exit(cfi_mistyped_exit);

MODULE_DESCRIPTION("Calls, or has the loader call, a function of the wrong type");
MODULE_LICENSE("GPL");
