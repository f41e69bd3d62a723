// SPDX-License-Identifier: GPL-2.0
/* modlab compiles this file only to learn the compiler command that Kbuild uses. */
#include <linux/module.h>

MODULE_DESCRIPTION("Shows the flags for obj-m");
MODULE_LICENSE("GPL");
