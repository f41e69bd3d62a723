// SPDX-License-Identifier: GPL-2.0
/*
 * The smallest module that reports on itself, and the base of most fixtures. It logs "init" and
 * "exit". Fixtures aim relocations at the variable of its parameter "word".
 */
#include "probe.h"

static unsigned long long probe_word __section(".probe_word");
module_param_named(word, probe_word, ullong, 0444);

static int __init probe_plain_init(void)
{
	return probe_enter();
}
module_init(probe_plain_init);

static void __exit probe_plain_exit(void)
{
	probe_leave();
}
module_exit(probe_plain_exit);

MODULE_DESCRIPTION("Loader test fixture: the base of most others");
MODULE_LICENSE("GPL");
