/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracepoints gain and lose trailing arguments from one kernel to the next, and under CFI a probe
 * of any but the exact type traps. So the kernel's own event headers are made to define, for each
 * event, a relay_NAME() of that type. It calls the function that is its data, unchecked, and that
 * function may leave out the arguments after the last one that it needs.
 */
#ifndef MODLAB_WATCH_RELAY_H
#define MODLAB_WATCH_RELAY_H

#include <linux/tracepoint.h>

#define DEFINE_RELAY(name, proto, args)                                     \
	static void __maybe_unused __nocfi relay_##name(void *probe, proto) \
	{                                                                   \
		((void (*)(proto))probe)(args);                             \
	}

#undef TRACE_EVENT
#undef DEFINE_EVENT
#define TRACE_EVENT(name, proto, args, ...) DEFINE_RELAY(name, PARAMS(proto), PARAMS(args))
#define DEFINE_EVENT(class, name, proto, args) TRACE_EVENT(name, PARAMS(proto), PARAMS(args), class)

#include <trace/events/initcall.h>
#include <trace/events/kmem.h>
#include <trace/events/module.h>
#include <trace/events/percpu.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#endif
