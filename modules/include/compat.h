/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels that modlab's modules must know of. Each is found by looking
 * at the headers in use, never at LINUX_VERSION_CODE: distributions backport API changes.
 */
#ifndef MODLAB_COMPAT_H
#define MODLAB_COMPAT_H

#include <linux/device/class.h>
#include <linux/module.h>

/*
 * COMPAT_NS(NAME) is a namespace as EXPORT_SYMBOL_NS() and MODULE_IMPORT_NS() want it: a bare word
 * in older kernels, a string since Linux 6.13. Guessing wrong is not even an error on the older
 * ones, where the quotes silently become part of the name.
 *
 * To tell which, MODULE_IMPORT_NS() is expanded with stand-ins for the macros that it uses, which
 * leave 0 if it quotes its argument. sparse lacks push_macro, but accepts a string either way.
 */
#ifdef __CHECKER__
#define COMPAT_NS(name) #name
#else
#pragma push_macro("MODULE_INFO")
#pragma push_macro("__stringify")
#undef MODULE_INFO
#undef __stringify
#define MODULE_INFO(...) __take_second_arg(__VA_ARGS__)
#define __stringify(...) 0
#if MODULE_IMPORT_NS(1)
#define COMPAT_NS(name) #name
#define COMPAT_NS_IS_STRING
#else
#define COMPAT_NS(name) name
#endif
#pragma pop_macro("__stringify")
#pragma pop_macro("MODULE_INFO")
#endif

/*
 * EXPORT_SYMBOL_FOR_MODULES() came with Linux 6.16, under a longer name at first. An older kernel
 * cannot limit an export to named modules, so there it is an ordinary GPL-only export. Stable 6.12
 * has the longer name too, but its loader knows nothing of it; its namespaces give it away.
 */
#ifndef EXPORT_SYMBOL_FOR_MODULES
#if defined(EXPORT_SYMBOL_GPL_FOR_MODULES) && defined(COMPAT_NS_IS_STRING)
#define EXPORT_SYMBOL_FOR_MODULES(symbol, modules) EXPORT_SYMBOL_GPL_FOR_MODULES(symbol, modules)
#else
#define EXPORT_SYMBOL_FOR_MODULES(symbol, modules) EXPORT_SYMBOL_GPL(symbol)
#endif
#endif

/* class_create() lost its owner argument in Linux 6.4, and turned from a macro into a function. */
#ifdef class_create
#define compat_class_create(name) class_create(THIS_MODULE, name)
#else
#define compat_class_create(name) class_create(name)
#endif

/*
 * An I2C driver's probe function lost its id argument in Linux 6.3. Write it without, follow it
 * with COMPAT_DEFINE_I2C_PROBE(fn), and set .probe to compat_i2c_probe(fn).
 */
#define COMPAT_DEFINE_I2C_PROBE(fn)                                            \
	static int __maybe_unused fn##_with_id(struct i2c_client *client,      \
					       const struct i2c_device_id *id) \
	{                                                                      \
		return fn(client);                                             \
	}
#define compat_i2c_probe(fn) \
	__builtin_choose_expr(__same_type(((struct i2c_driver *)0)->probe, &(fn)), fn, fn##_with_id)

#endif
