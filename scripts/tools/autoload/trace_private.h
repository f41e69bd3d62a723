/* SPDX-License-Identifier: GPL-2.0 */
/* Functions that only the files trace*.c use. */
#ifndef MODLAB_AUTOLOAD_TRACE_PRIVATE_H
#define MODLAB_AUTOLOAD_TRACE_PRIVATE_H

#include "scripts/tools/autoload/trace.h"

/* Returns a copy of @text that is freed with @trace, or NULL if @text is NULL. */
const char *autoload_trace_keep(struct device_trace *trace, const char *text);

/* Returns the state of the module @name, and creates it if it does not exist yet. */
struct module_state *autoload_trace_module_state(struct device_trace *trace, const char *name);

/* Adds a uevent to the trace. @fields holds its KEY=VALUE strings. */
void autoload_trace_uevent(struct device_trace *trace, char **fields);

/* Adds a log message to the trace if its form is known, and returns whether it is known. */
bool autoload_trace_message(struct device_trace *trace, const char *text, bool from_kernel);

#endif
