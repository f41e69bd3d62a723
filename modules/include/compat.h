/* SPDX-License-Identifier: GPL-2.0 */
/*
 * These macros hide the API differences between kernels from modlab's modules. They test the
 * kernel's headers and never LINUX_VERSION_CODE, because distributions backport API changes.
 */
#ifndef MODLAB_COMPAT_H
#define MODLAB_COMPAT_H

#include <linux/device/class.h>
#include <linux/module.h>

/*
 * COMPAT_NS(NAME) names a namespace for EXPORT_SYMBOL_NS() and MODULE_IMPORT_NS(). Those two take a
 * string since Linux 6.13, and an unquoted word before. An older kernel accepts a string without an
 * error, but then the quotes become part of the name.
 *
 * The test below redefines the macros that MODULE_IMPORT_NS() uses, so that MODULE_IMPORT_NS()
 * expands to 0 if it adds the quotes itself. The static checker sparse has no push_macro and cannot
 * run this test, but it accepts a string on every kernel.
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
 * Linux 6.16 added EXPORT_SYMBOL_GPL_FOR_MODULES(), which was later renamed to
 * EXPORT_SYMBOL_FOR_MODULES(). On older kernels, the fallback below makes an ordinary GPL-only
 * export. Stable 6.12 defines the first macro, but its loader does not support such exports. That
 * kernel is recognised by its namespaces, which are not strings.
 */
#ifndef EXPORT_SYMBOL_FOR_MODULES
#if defined(EXPORT_SYMBOL_GPL_FOR_MODULES) && defined(COMPAT_NS_IS_STRING)
#define EXPORT_SYMBOL_FOR_MODULES(symbol, modules) EXPORT_SYMBOL_GPL_FOR_MODULES(symbol, modules)
#else
#define EXPORT_SYMBOL_FOR_MODULES(symbol, ...) EXPORT_SYMBOL_GPL(symbol)
#endif
#endif

/* class_create() lost its owner argument in Linux 6.4, and turned from a macro into a function. */
#ifdef class_create
#define compat_class_create(name) class_create(THIS_MODULE, name)
#else
#define compat_class_create(name) class_create(name)
#endif

/*
 * An I2C driver's probe function lost its id argument in Linux 6.3. Write the function without that
 * argument, put COMPAT_DEFINE_I2C_PROBE(fn) after it, and set .probe to compat_i2c_probe(fn).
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
