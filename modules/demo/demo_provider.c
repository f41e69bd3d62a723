// SPDX-License-Identifier: GPL-2.0
/*
 * Another module can call only those functions that are exported. There are three ways to export,
 * and each is stricter than the last. demo_consumer uses all three.
 *
 *	# modprobe demo_provider
 *	# grep modlab_demo_ /proc/kallsyms
 */
#include <linux/export.h>
#include <linux/module.h>

#include "../include/compat.h"
#include "demo_provider.h"

/* Any module may call this function. */
int modlab_demo_add(int a, int b)
{
	return a + b;
}
EXPORT_SYMBOL(modlab_demo_add);

/* Only a module with a GPL-compatible licence may call this function. */
int modlab_demo_multiply(int a, int b)
{
	return a * b;
}
EXPORT_SYMBOL_GPL(modlab_demo_multiply);

/* A caller needs a GPL-compatible licence, and must also import the namespace. */
int modlab_demo_square(int a)
{
	return a * a;
}
EXPORT_SYMBOL_NS_GPL(modlab_demo_square, COMPAT_NS(MODLAB_DEMO));

MODULE_DESCRIPTION("Exports a plain, a GPL-only and a namespaced function");
MODULE_LICENSE("GPL");
