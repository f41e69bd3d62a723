/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of the different records share. */
#ifndef MODLAB_AUTOLOAD_TRACE_PRIVATE_H
#define MODLAB_AUTOLOAD_TRACE_PRIVATE_H

#include "scripts/tools/autoload/trace.h"

struct step *autoload_trace_step(struct trace *trace, enum step_kind kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* A copy that lives as long as @trace. NULL gives NULL. */
const char *autoload_trace_keep(struct trace *trace, const char *text);

struct module_state *autoload_trace_module_state(struct trace *trace, const char *name);

/* @fields is the environment of a uevent. */
void autoload_trace_uevent(struct trace *trace, char **fields);

/* Returns whether @text was a message that it knows. */
bool autoload_trace_message(struct trace *trace, const char *text, bool from_kernel);

#endif
