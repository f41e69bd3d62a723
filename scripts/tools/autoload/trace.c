// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/trace_private.h"

#include <stdio.h>
#include <string.h>
#include <syslog.h>

#define UEVENT_PREFIX "uevent:\t"

/* A driver that floods the log must not bury the trace. */
#define LOG_STEP_LIMIT 200

struct record {
	unsigned int priority;
	gint64 us;
	char *text;
};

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
	struct step *step = data;

	g_free(step->text);
	g_ptr_array_unref(step->details);
	g_free(step);
}

static void free_device(void *data)
{
	struct device *device = data;

	g_ptr_array_unref(device->compatibles);
	g_ptr_array_unref(device->firmware_paths);
	g_free(device);
}

struct trace *autoload_trace_new(const struct module_index *index)
{
	struct trace *trace = g_new(struct trace, 1);

	*trace = (struct trace){
		.steps = g_ptr_array_new_with_free_func(free_step),
		.devices = g_ptr_array_new_with_free_func(free_device),
		.requests = g_ptr_array_new(),
		.modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		.index = index,
		.by_path = g_hash_table_new(g_str_hash, g_str_equal),
		.roots = g_hash_table_new(g_str_hash, g_str_equal),
		.owners = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_string_chunk_new(4096),
	};
	return trace;
}

void autoload_trace_free(struct trace *trace)
{
	if (!trace)
		return;
	g_ptr_array_unref(trace->steps);
	g_ptr_array_unref(trace->devices);
	g_ptr_array_unref(trace->requests);
	g_hash_table_unref(trace->modules);
	g_hash_table_unref(trace->by_path);
	g_hash_table_unref(trace->roots);
	g_hash_table_unref(trace->owners);
	g_string_chunk_free(trace->strings);
	g_free(trace);
}

const char *autoload_trace_keep(struct trace *trace, const char *text)
{
	return text ? g_string_chunk_insert_const(trace->strings, text) : NULL;
}

void autoload_trace_follow(struct trace *trace, const char *path)
{
	g_hash_table_add(trace->roots, (char *)autoload_trace_keep(trace, path));
}

static double elapsed_ms(const struct trace *trace)
{
	return (double)(trace->now_us - trace->start_us) / 1000;
}

G_GNUC_PRINTF(3, 0)
static struct step *add_step(struct trace *trace, enum step_kind kind, const char *format,
			     va_list args)
{
	struct step *step = g_new0(struct step, 1);

	step->kind = kind;
	step->ms = elapsed_ms(trace);
	step->text = g_strdup_vprintf(format, args);
	step->details = g_ptr_array_new_null_terminated(1, g_free, TRUE);
	g_ptr_array_add(trace->steps, step);
	return step;
}

struct step *autoload_trace_step(struct trace *trace, enum step_kind kind, const char *format, ...)
{
	struct step *step;
	va_list args;

	va_start(args, format);
	step = add_step(trace, kind, format, args);
	va_end(args);
	return step;
}

void autoload_trace_begin(struct trace *trace, enum step_kind kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	trace->untimed = add_step(trace, kind, format, args);
	va_end(args);
	trace->removing = kind == STEP_UNPLUG;
}

struct module_state *autoload_trace_module_state(struct trace *trace, const char *name)
{
	struct module_state *state = g_hash_table_lookup(trace->modules, name);

	if (!state) {
		state = g_new0(struct module_state, 1);
		g_hash_table_insert(trace->modules, (char *)autoload_trace_keep(trace, name),
				    state);
	}
	return state;
}

const struct module_state *autoload_trace_module(const struct trace *trace, const char *name)
{
	static const struct module_state unseen;

	return g_hash_table_lookup(trace->modules, name) ?: &unseen;
}

/* "PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT", where the text has \xNN for what is not ASCII. */
static bool parse_record(char *line, struct record *record)
{
	char *text = strchr(line, ';');
	char *time = strchr(line, ',');
	char *out;

	time = time ? strchr(time + 1, ',') : NULL;
	if (!g_ascii_isdigit(*line) || !text || !time || time > text)
		return false;
	record->priority = g_ascii_strtoull(line, NULL, 10);
	record->us = (gint64)MIN(g_ascii_strtoull(time + 1, NULL, 10), G_MAXINT64);
	record->text = out = text + 1;
	for (const char *in = out; *in; in++) {
		if (in[0] == '\\' && in[1] == 'x' && g_ascii_isxdigit(in[2]) &&
		    g_ascii_isxdigit(in[3])) {
			*out++ = (char)(g_ascii_xdigit_value(in[2]) << 4 |
					g_ascii_xdigit_value(in[3]));
			in += 3;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	g_strchomp(record->text);
	return true;
}

/* The fields of a uevent's record, or NULL. */
static char **uevent_fields(const struct record *record)
{
	if (LOG_FAC(record->priority) == LOG_FAC(LOG_KERN) ||
	    !g_str_has_prefix(record->text, UEVENT_PREFIX))
		return NULL;
	return g_strsplit(record->text + strlen(UEVENT_PREFIX), "\t", -1);
}

static bool driver_is_running(const struct trace *trace)
{
	for (guint i = 0; i < trace->devices->len; i++)
		if (((struct device *)trace->devices->pdata[i])->probing)
			return true;
	return trace->loading || trace->removing;
}

/* The bus's own chatter about a new device is left out, unless it is a complaint. */
static bool is_worth_showing(const struct trace *trace, const struct record *record)
{
	if (LOG_FAC(record->priority) != LOG_FAC(LOG_KERN) || !*record->text)
		return false;
	return LOG_PRI(record->priority) <= (driver_is_running(trace) ? LOG_INFO : LOG_WARNING);
}

void autoload_trace_read(struct trace *trace, const char *log)
{
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
	unsigned int shown = 0;

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = NULL;
		struct record record;

		if (!parse_record(*line, &record))
			continue;
		trace->now_us = record.us;
		if (!trace->start_us)
			trace->start_us = record.us;
		if (trace->untimed)
			g_steal_pointer(&trace->untimed)->ms = elapsed_ms(trace);
		fields = uevent_fields(&record);
		if (fields)
			autoload_trace_uevent(trace, fields);
		else if (!autoload_trace_message(trace, record.text, !LOG_FAC(record.priority)) &&
			 is_worth_showing(trace, &record) && shown++ < LOG_STEP_LIMIT)
			autoload_trace_step(trace, STEP_LOG, "%s", record.text);
	}
	if (shown > LOG_STEP_LIMIT)
		autoload_trace_step(trace, STEP_LOG, "(%u more lines)", shown - LOG_STEP_LIMIT);
}

GHashTable *autoload_trace_census(const char *log)
{
	GHashTable *devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

	for (char **line = lines; *line; line++) {
		struct record record;
		g_auto(GStrv) fields = parse_record(*line, &record) ? uevent_fields(&record) : NULL;
		const char *path = g_environ_getenv(fields, "DEVPATH");

		if (path && !g_strcmp0(g_environ_getenv(fields, "ACTION"), "add"))
			g_hash_table_insert(devices, g_strdup(path),
					    g_strdup(g_environ_getenv(fields, "MODALIAS") ?: ""));
	}
	return devices;
}
