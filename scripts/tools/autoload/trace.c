// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/trace_private.h"

static const char *const kind_names[] = {
	[STEP_PLUG] = "plug",	    [STEP_COMMAND] = "command",	  [STEP_UEVENT] = "uevent",
	[STEP_HANDLER] = "handler", [STEP_REQUEST] = "request",	  [STEP_ALIAS] = "alias",
	[STEP_LOAD] = "load",	    [STEP_INIT] = "init",	  [STEP_PROBE] = "probe",
	[STEP_LOG] = "log",	    [STEP_FIRMWARE] = "firmware", [STEP_BIND] = "bind",
	[STEP_NODE] = "node",	    [STEP_ERROR] = "error",	  [STEP_UNPLUG] = "unplug",
	[STEP_UNBIND] = "unbind",   [STEP_REMOVE] = "remove",
};

const char *autoload_step_kind_name(enum step_kind kind)
{
	return kind_names[kind];
}

char *autoload_trace_errno_name(int number)
{
	const char *name = number > 0 ? klog_errno_name(number) : NULL;

	return name ? g_strconcat("-", name, NULL) : g_strdup_printf("%d", -number);
}

static void free_step(void *data)
{
	struct trace_step *step = data;

	g_free(step->text);
	args_clear(&step->details);
	g_free(step);
}

static void free_device(void *data)
{
	struct traced_device *device = data;

	args_clear(&device->compatibles);
	args_clear(&device->firmware_paths);
	g_free(device);
}

struct device_trace *autoload_trace_new(const struct module_index *index)
{
	struct device_trace *trace = g_new(struct device_trace, 1);

	*trace = (struct device_trace){
		.steps = g_ptr_array_new_with_free_func(free_step),
		.devices = g_ptr_array_new_with_free_func(free_device),
		.modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		.index = index,
		.by_path = g_hash_table_new(g_str_hash, g_str_equal),
		.roots = g_hash_table_new(g_str_hash, g_str_equal),
		.owners = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_string_chunk_new(4096),
	};
	return trace;
}

void autoload_trace_free(struct device_trace *trace)
{
	if (!trace)
		return;
	g_ptr_array_unref(trace->steps);
	g_ptr_array_unref(trace->devices);
	args_clear(&trace->requests);
	g_hash_table_unref(trace->modules);
	g_hash_table_unref(trace->by_path);
	g_hash_table_unref(trace->roots);
	g_hash_table_unref(trace->owners);
	g_string_chunk_free(trace->strings);
	g_free(trace);
}

const char *autoload_trace_keep(struct device_trace *trace, const char *text)
{
	return text ? g_string_chunk_insert_const(trace->strings, text) : NULL;
}

void autoload_trace_follow(struct device_trace *trace, const char *path)
{
	g_hash_table_add(trace->roots, (char *)autoload_trace_keep(trace, path));
}

struct trace_step *autoload_trace_step(struct device_trace *trace, enum step_kind kind,
				       const char *format, ...)
{
	struct trace_step *step = g_new(struct trace_step, 1);
	va_list args;

	va_start(args, format);
	*step = (struct trace_step){ .kind = kind,
				     .ms = trace->now_ms,
				     .text = g_strdup_vprintf(format, args) };
	va_end(args);
	g_ptr_array_add(trace->steps, step);
	if (kind == STEP_PLUG || kind == STEP_COMMAND || kind == STEP_UNPLUG) {
		trace->untimed = step;
		trace->removing = kind == STEP_UNPLUG;
	}
	return step;
}

struct module_state *autoload_trace_module_state(struct device_trace *trace, const char *name)
{
	struct module_state *state = g_hash_table_lookup(trace->modules, name);

	if (!state) {
		state = g_new0(struct module_state, 1);
		g_hash_table_insert(trace->modules, (char *)autoload_trace_keep(trace, name),
				    state);
	}
	return state;
}

const struct module_state *autoload_trace_module(const struct device_trace *trace, const char *name)
{
	static const struct module_state unseen;

	return g_hash_table_lookup(trace->modules, name) ?: &unseen;
}
