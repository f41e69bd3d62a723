/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tracepoints gain and lose trailing arguments between kernel versions, and with control-flow
 * integrity (CFI) the kernel traps if a handler does not have exactly the tracepoint's type.
 *
 * This header therefore redefines TRACE_EVENT() and includes the kernel's event headers, so that
 * they define a function relay_NAME() of the exact type for each event. The watcher registers the
 * relay, with the real handler as its data pointer. The relay calls the handler without a CFI
 * check, so the handler may leave out trailing arguments that it does not need.
 */
#ifndef MODLAB_WATCH_RELAY_H
#define MODLAB_WATCH_RELAY_H

#include <linux/tracepoint.h>

/* Preemption is off, or newer kernels could free the watched module while a handler runs. */
#define DEFINE_RELAY(name, proto, args)                                     \
	static void __maybe_unused __nocfi relay_##name(void *probe, proto) \
	{                                                                   \
		preempt_disable_notrace();                                  \
		((void (*)(proto))probe)(args);                             \
		preempt_enable_notrace();                                   \
	}

/* Each member has the type of a handler that takes only the first arguments of an event. */
#define PREFIXES_OF(a, b, c, d, e, f, g, h, ...)             \
	struct {                                             \
		typeof(void(a)) *one;                        \
		typeof(void(a, b)) *two;                     \
		typeof(void(a, b, c)) *three;                \
		typeof(void(a, b, c, d, e, f, g, h)) *eight; \
	}

struct no_argument;
#define NO_ARGUMENT struct no_argument *
#define PREFIXES(...)                                                                             \
	PREFIXES_OF(__VA_ARGS__, NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT, NO_ARGUMENT, \
		    NO_ARGUMENT, NO_ARGUMENT)

#define TAKES(count, event, function) \
	__same_type(typeof_member(struct prefixes_of_##event, count), &(function))

/* Whether the arguments of @function have the same types as the first arguments of @event. */
#define RELAY_TYPE_MATCHES(event, function)                            \
	(TAKES(one, event, function) || TAKES(two, event, function) || \
	 TAKES(three, event, function) || TAKES(eight, event, function))

#undef TRACE_EVENT
#undef DEFINE_EVENT
#define TRACE_EVENT(name, proto, args, ...) \
	struct prefixes_of_##name {         \
		PREFIXES(proto);            \
	};                                  \
	DEFINE_RELAY(name, PARAMS(proto), PARAMS(args))
#define DEFINE_EVENT(class, name, proto, args) TRACE_EVENT(name, PARAMS(proto), PARAMS(args), class)

#include <trace/events/initcall.h>
#include <trace/events/kmem.h>
#include <trace/events/module.h>
#include <trace/events/percpu.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#endif
