// SPDX-License-Identifier: GPL-2.0
/* Hands each record of a guest's kernel log to the reader of uevents or the reader of messages. */
#include "scripts/tools/autoload/trace_private.h"

#include <string.h>

#include "scripts/lib/klog/record.h"

#define UEVENT_PREFIX "uevent:\t"

/* Without this limit, a driver that floods the log would hide the other steps. */
#define LOG_STEP_LIMIT 200

/* Returns the fields of a uevent that `settle -l` has logged, or NULL for any other record. */
static char **uevent_fields(const struct klog_record *record)
{
	if (!record->is_from_user_space || !g_str_has_prefix(record->text, UEVENT_PREFIX))
		return NULL;
	return g_strsplit(record->text + strlen(UEVENT_PREFIX), "\t", -1);
}

static bool driver_is_running(const struct device_trace *trace)
{
	for (guint i = 0; i < trace->devices->len; i++)
		if (((struct traced_device *)trace->devices->pdata[i])->probing)
			return true;
	return trace->loading || trace->removing;
}

/* A bus logs many details of a new device, so only warnings are shown while no driver runs. */
static bool is_worth_showing(const struct device_trace *trace, const struct klog_record *record)
{
	return !record->is_from_user_space && *record->text &&
	       record->level <= (driver_is_running(trace) ? LOG_INFO : LOG_WARNING);
}

void autoload_trace_read(struct device_trace *trace, const char *log)
{
	unsigned int shown = 0;

	klog_for_each_record(record, log) {
		g_auto(GStrv) fields = NULL;

		if (!record.is_kmsg)
			continue;
		klog_unescape(record.text);
		g_strchomp(record.text);
		trace->start_us = trace->start_us ?: record.time_us;
		trace->now_ms = (double)(record.time_us - trace->start_us) / 1000;
		if (trace->untimed)
			g_steal_pointer(&trace->untimed)->ms = trace->now_ms;
		fields = uevent_fields(&record);
		if (fields) {
			autoload_trace_uevent(trace, fields);
			continue;
		}
		if (autoload_trace_message(trace, record.text, !record.is_from_user_space))
			continue;
		if (is_worth_showing(trace, &record) && shown++ < LOG_STEP_LIMIT)
			autoload_trace_step(trace, STEP_LOG, "%s", record.text);
	}
	if (shown > LOG_STEP_LIMIT)
		autoload_trace_step(trace, STEP_LOG, "(%u more lines)", shown - LOG_STEP_LIMIT);
}

GHashTable *autoload_trace_list_devices(const char *log)
{
	GHashTable *devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	klog_for_each_record(record, log) {
		g_auto(GStrv) fields = NULL;
		const char *path;

		klog_unescape(record.text);
		g_strchomp(record.text);
		fields = uevent_fields(&record);
		path = g_environ_getenv(fields, "DEVPATH");
		if (path && !g_strcmp0(g_environ_getenv(fields, "ACTION"), "add"))
			g_hash_table_insert(devices, g_strdup(path),
					    g_strdup(g_environ_getenv(fields, "MODALIAS") ?: ""));
	}
	return devices;
}
