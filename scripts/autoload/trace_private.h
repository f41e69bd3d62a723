/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of the different records share. */
#ifndef MODLAB_AUTOLOAD_TRACE_PRIVATE_H
#define MODLAB_AUTOLOAD_TRACE_PRIVATE_H

#include "scripts/autoload/trace.h"

struct step *trace_step(struct trace *trace, enum step_kind kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* A copy that lives as long as @trace. NULL gives NULL. */
const char *trace_keep(struct trace *trace, const char *text);

struct module_state *trace_module_state(struct trace *trace, const char *name);

/* @fields is the environment of a uevent. */
void trace_uevent(struct trace *trace, char **fields);

/* Returns whether @text was a message that it knows. */
bool trace_message(struct trace *trace, const char *text, bool from_kernel);

#endif
