// SPDX-License-Identifier: GPL-2.0
/* Only the command that compiles this file is of interest. */
#include <linux/module.h>

MODULE_DESCRIPTION("Shows the flags for obj-m");
MODULE_LICENSE("GPL");
