/* SPDX-License-Identifier: GPL-2.0 */
/* probe_busy's trace event. Its format file shows whether the enum's name became a number. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM probe

#if !defined(MODLAB_PROBE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MODLAB_PROBE_TRACE_H

#include <linux/tracepoint.h>

TRACE_DEFINE_ENUM(MODULE_STATE_GOING);

/* clang-format off */
TRACE_EVENT(probe_exit,
	    TP_PROTO(int state),
	    TP_ARGS(state),
	    TP_STRUCT__entry(__field(int, state)),
	    TP_fast_assign(__entry->state = state;),
	    TP_printk("going=%d", __entry->state == MODULE_STATE_GOING));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE probe_trace
#include <trace/define_trace.h>
