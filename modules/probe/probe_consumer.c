// SPDX-License-Identifier: GPL-2.0
/*
 * Calls each of probe_provider's exports, and logs the sum of what they return. An import that
 * resolved to NULL is skipped, so fixtures can weaken, reorder or drop any of them.
 */
#include "../include/compat.h"
#include "probe.h"
#include "probe_provider.h"

static int (*imports[])(void) = { probe_export_plain, probe_export_gpl, probe_export_ns };

static int __init probe_consumer_init(void)
{
	unsigned int i;
	int sum = 0;

	/* Without the barrier, the compiler would assume that no import is NULL. */
	barrier_data(imports);
	for (i = 0; i < ARRAY_SIZE(imports); i++)
		if (imports[i])
			sum += imports[i]();
	probe_log("imports sum to %d", sum);
	return probe_enter();
}
module_init(probe_consumer_init);

static void __exit probe_consumer_exit(void)
{
	probe_leave();
}
module_exit(probe_consumer_exit);

MODULE_IMPORT_NS(COMPAT_NS(PROBE));
MODULE_DESCRIPTION("Loader test fixture: imports");
MODULE_LICENSE("GPL");
