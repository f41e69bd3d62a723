// SPDX-License-Identifier: GPL-2.0
/* Exit destroys a slab cache that still has an object. */
#include <linux/module.h>
#include <linux/slab.h>

static struct kmem_cache *cache;

static int __init case_init(void)
{
	cache = kmem_cache_create("things", 72, 0, 0, NULL);
	return cache && kmem_cache_alloc(cache, GFP_KERNEL) ? 0 : -ENOMEM;
}
module_init(case_init);

static void __exit case_exit(void)
{
	kmem_cache_destroy(cache);
}
module_exit(case_exit);

MODULE_DESCRIPTION("A case for modlab check");
MODULE_LICENSE("GPL");
