// SPDX-License-Identifier: GPL-2.0
/* Init waits for an event that nothing will ever signal, so insmod never returns. */
#include <linux/completion.h>
#include <linux/module.h>

static DECLARE_COMPLETION(ready);

static int __init faulty_init(void)
{
	wait_for_completion(&ready); /* Bug: nobody calls complete(). */
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: init hangs");
MODULE_LICENSE("GPL");
