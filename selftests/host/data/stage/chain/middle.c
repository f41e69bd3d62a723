// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "chain.h"

int chain_middle(void)
{
	return chain_bottom + 1;
}
EXPORT_SYMBOL(chain_middle);

MODULE_SOFTDEP("pre: usbhid");
MODULE_DESCRIPTION("The middle of a chain of dependencies");
MODULE_LICENSE("GPL");
