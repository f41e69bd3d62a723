/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracepoints gain and lose trailing arguments from one kernel to the next, and under CFI a probe
 * of any but the exact type traps. So the kernel's own event headers are made to define, for each
 * event, a relay_NAME() of that type. It calls the function that is its data, which may leave out
 * the arguments after the last one that it needs. RELAY_FITS() checks the others.
 */
#ifndef MODLAB_WATCH_RELAY_H
#define MODLAB_WATCH_RELAY_H

#include <linux/tracepoint.h>

/* Newer kernels let a probe be preempted, and the module could be freed meanwhile. */
#define DEFINE_RELAY(name, proto, args)                                     \
	static void __maybe_unused __nocfi relay_##name(void *probe, proto) \
	{                                                                   \
		preempt_disable_notrace();                                  \
		((void (*)(proto))probe)(args);                             \
		preempt_enable_notrace();                                   \
	}

/* One member for each type of function that takes the first few of an event's arguments. */
#define DECLARE_PREFIXES_OF(name, a, b, c, d, e, f, g, h, ...) \
	struct prefixes_of_##name {                            \
		void (*one)(a);                                \
		void (*two)(a, b);                             \
		void (*three)(a, b, c);                        \
		void (*eight)(a, b, c, d, e, f, g, h);         \
	};

struct no_argument;
#define NO_ARGUMENT struct no_argument *
#define DECLARE_PREFIXES(name, ...)                                                                \
	DECLARE_PREFIXES_OF(name, __VA_ARGS__, NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT, \
			    NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT)

#define TAKES(count, event, function) \
	__same_type(((struct prefixes_of_##event *)0)->count, &(function))

/* Whether the arguments of @function have the very types that this kernel's @event begins with. */
#define RELAY_FITS(event, function)                                    \
	(TAKES(one, event, function) || TAKES(two, event, function) || \
	 TAKES(three, event, function) || TAKES(eight, event, function))

#undef TRACE_EVENT
#undef DEFINE_EVENT
#define TRACE_EVENT(name, proto, args, ...) \
	DECLARE_PREFIXES(name, proto)       \
	DEFINE_RELAY(name, PARAMS(proto), PARAMS(args))
#define DEFINE_EVENT(class, name, proto, args) TRACE_EVENT(name, PARAMS(proto), PARAMS(args), class)

#include <trace/events/initcall.h>
#include <trace/events/kmem.h>
#include <trace/events/module.h>
#include <trace/events/percpu.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#endif
