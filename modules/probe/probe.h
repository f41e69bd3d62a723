/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parameters that most probe modules share:
 *
 *	result=N	init returns N
 *	hold=GATE	the module waits at GATE (see probe_abi.h) for hold=0 or a signal
 *
 * Nothing here may use a GPL-only symbol, because some fixtures are given another licence.
 */
#ifndef MODLAB_PROBE_H
#define MODLAB_PROBE_H

#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>

#include "../include/probe_abi.h"

/* This is longer than any wait in the loader. It serves only to release a dead test's module. */
#define PROBE_GATE_TIMEOUT (90 * HZ)

/* Fixtures are renamed after they are compiled, so KBUILD_MODNAME would be wrong. */
#define probe_log(format, ...) pr_info("%s: " format "\n", THIS_MODULE->name, ##__VA_ARGS__)

static int result;
module_param(result, int, 0444);

static DECLARE_WAIT_QUEUE_HEAD(probe_gate_queue);
static unsigned int hold;

static noinline void probe_gate(unsigned int gate)
{
	if (READ_ONCE(hold) != gate)
		return;

	probe_log("held");
	wait_event_interruptible_timeout(probe_gate_queue, READ_ONCE(hold) != gate,
					 PROBE_GATE_TIMEOUT);
	probe_log("released");
}

static int hold_set(const char *value, const struct kernel_param *kp)
{
	int err = param_set_uint(value, kp);

	wake_up_all(&probe_gate_queue);
	return err;
}

static void hold_free(void *arg)
{
	probe_gate(PROBE_HOLD_FREE);
}

static const struct kernel_param_ops hold_ops = {
	.set = hold_set,
	.get = param_get_uint,
	.free = hold_free,
};
module_param_cb(hold, &hold_ops, &hold, 0644);

static inline int probe_enter(void)
{
	probe_log("init");
	probe_gate(PROBE_HOLD_INIT);
	return result;
}

static inline void probe_leave(void)
{
	probe_log("exit");
	probe_gate(PROBE_HOLD_EXIT);
}

MODULE_INFO(test, "Y");

#endif
