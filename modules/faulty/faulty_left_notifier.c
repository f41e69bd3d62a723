// SPDX-License-Identifier: GPL-2.0
/* Exit leaves a reboot notifier registered. The kernel crashes only when it shuts down. */
#include <linux/module.h>
#include <linux/reboot.h>

static int going_down(struct notifier_block *block, unsigned long action, void *data)
{
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = going_down };

static int __init faulty_init(void)
{
	return register_reboot_notifier(&notifier);
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no unregister_reboot_notifier(&notifier). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left notifier");
MODULE_LICENSE("GPL");
