// SPDX-License-Identifier: GPL-2.0
/*
 * Another module can call only those functions that are exported. There are three ways to export,
 * each stricter than the one before. demo_consumer uses all three.
 *
 *	# modprobe demo_provider
 *	# grep modlab_demo_ /proc/kallsyms
 */
#include <linux/export.h>
#include <linux/module.h>

#include "../include/compat.h"
#include "demo_provider.h"

/* For any module. */
int modlab_demo_add(int a, int b)
{
	return a + b;
}
EXPORT_SYMBOL(modlab_demo_add);

/* For modules under a GPL-compatible licence. To any other, this symbol does not exist. */
int modlab_demo_multiply(int a, int b)
{
	return a * b;
}
EXPORT_SYMBOL_GPL(modlab_demo_multiply);

/* For those of them that also import the namespace. */
int modlab_demo_square(int a)
{
	return a * a;
}
EXPORT_SYMBOL_NS_GPL(modlab_demo_square, COMPAT_NS(MODLAB_DEMO));

MODULE_DESCRIPTION("Exports a plain, a GPL-only and a namespaced function");
MODULE_LICENSE("GPL");
