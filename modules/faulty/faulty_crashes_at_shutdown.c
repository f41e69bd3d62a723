// SPDX-License-Identifier: GPL-2.0
/* A reboot notifier dereferences an argument that is usually NULL. */
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/string.h>

static int going_down(struct notifier_block *block, unsigned long action, void *command)
{
	pr_info("the command has %zu letters\n", strlen(command)); /* Bug. */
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
	unregister_reboot_notifier(&notifier);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: crashes at shutdown");
MODULE_LICENSE("GPL");
