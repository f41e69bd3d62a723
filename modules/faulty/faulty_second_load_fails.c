// SPDX-License-Identifier: GPL-2.0
/* Init makes a lock file, and refuses to start if there is one. Exit does not remove it. */
#include <linux/fs.h>
#include <linux/module.h>

static int __init faulty_init(void)
{
	struct file *lock = filp_open("/run/faulty.lock", O_WRONLY | O_CREAT | O_EXCL, 0600);

	return IS_ERR(lock) ? PTR_ERR(lock) : filp_close(lock, NULL);
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: the file stays. */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: second load fails");
MODULE_LICENSE("GPL");
