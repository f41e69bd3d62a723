// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "chain.h"

int chain_bottom = 1;
EXPORT_SYMBOL(chain_bottom);

MODULE_DESCRIPTION("The end of a chain of dependencies");
MODULE_LICENSE("GPL");
