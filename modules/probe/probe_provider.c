// SPDX-License-Identifier: GPL-2.0
/* Exports a plain symbol, a GPL-only one and one in the namespace PROBE. */
#include "../include/compat.h"
#include "probe.h"
#include "probe_provider.h"

int probe_export_plain(void)
{
	return PROBE_PLAIN_VALUE;
}
EXPORT_SYMBOL(probe_export_plain);

int probe_export_gpl(void)
{
	return PROBE_GPL_VALUE;
}
EXPORT_SYMBOL_GPL(probe_export_gpl);

int probe_export_ns(void)
{
	return PROBE_NS_VALUE;
}
EXPORT_SYMBOL_NS(probe_export_ns, COMPAT_NS(PROBE));

/* __used keeps it under link-time optimisation. */
__used int probe_unexported(void)
{
	return 0;
}

static int __init probe_provider_init(void)
{
	return probe_enter();
}
module_init(probe_provider_init);

static void __exit probe_provider_exit(void)
{
	probe_leave();
}
module_exit(probe_provider_exit);

MODULE_DESCRIPTION("Loader test fixture: exports");
MODULE_LICENSE("GPL");
