// SPDX-License-Identifier: GPL-2.0
/* Init mistakes success for failure: kstrtoint() returns 0 when it succeeds. */
#include <linux/kernel.h>
#include <linux/module.h>

static int __init faulty_init(void)
{
	int value;

	if (!kstrtoint("42", 10, &value)) /* Bug: the test is the wrong way round. */
		return -EINVAL;
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: init fails");
MODULE_LICENSE("GPL");
