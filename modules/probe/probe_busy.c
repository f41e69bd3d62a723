// SPDX-License-Identifier: GPL-2.0
/*
 * Each parameter makes the init function do something that the loader has to cope with:
 *
 *	request=NAME	calls request_module(), and logs the result
 *	nowait=1	uses request_module_nowait() for that request
 *	async=1		leaves work queued, which makes the request or stops at the async gate
 *	driver=1	registers a platform driver
 *	irqs_off=1	returns with interrupts disabled
 *	preempt_off=1	returns with preemption disabled
 */
#include <linux/async.h>
#include <linux/kmod.h>
#include <linux/platform_device.h>

#include "probe.h"

#define CREATE_TRACE_POINTS
#include "probe_trace.h"

static char *request;
module_param(request, charp, 0);
static bool nowait, async, driver, irqs_off, preempt_off;
module_param(nowait, bool, 0);
module_param(async, bool, 0);
module_param(driver, bool, 0);
module_param(irqs_off, bool, 0);
module_param(preempt_off, bool, 0);

static struct platform_driver probe_driver = {
	.driver.name = "probe_driver",
};

static void make_request(void)
{
	if (request)
		probe_log("request gave %d", __request_module(!nowait, "%s", request));
}

static void work_async(void *data, async_cookie_t cookie)
{
	probe_gate(PROBE_HOLD_ASYNC);
	make_request();
	probe_log("async work done");
}

static int __init probe_busy_init(void)
{
	int err = probe_enter();

	if (err < 0)
		return err;
	pr_debug("probe_busy: debug message\n");

	if (driver) {
		err = platform_driver_register(&probe_driver);
		if (err)
			return err;
	}
	if (async)
		async_schedule(work_async, NULL);
	else
		make_request();

	if (irqs_off)
		local_irq_disable();
	if (preempt_off)
		preempt_disable();
	return 0;
}

/* In a module, every level means module_init(). */
late_initcall(probe_busy_init);

static void __exit probe_busy_exit(void)
{
	trace_probe_exit(THIS_MODULE->state);
	if (driver)
		platform_driver_unregister(&probe_driver);
	probe_leave();
}
module_exit(probe_busy_exit);

MODULE_DESCRIPTION("Loader test fixture: an init that keeps the loader busy");
MODULE_LICENSE("GPL");
