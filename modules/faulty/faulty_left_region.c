// SPDX-License-Identifier: GPL-2.0
/* Exit does not release a range of addresses, so /proc/iomem keeps a pointer to its name. */
#include <linux/ioport.h>
#include <linux/module.h>

/* This address is far above the memory and the devices of a small guest. */
#define START 0xf00000000ULL

static int __init faulty_init(void)
{
	return request_mem_region(START, PAGE_SIZE, "faulty") ? 0 : -EBUSY;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	/* Bug: no release_mem_region(). */
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("A deliberate bug: left region");
MODULE_LICENSE("GPL");
