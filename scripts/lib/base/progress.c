// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/progress.h"

static progress_sink current_sink;
static GMutex sink_lock;

void progress_set_sink(progress_sink sink)
{
	current_sink = sink;
}

static void emit(enum progress_kind kind, const char *text)
{
	g_mutex_lock(&sink_lock);
	if (current_sink)
		current_sink(kind, text);
	g_mutex_unlock(&sink_lock);
}

G_GNUC_PRINTF(2, 0)
static void emit_formatted(enum progress_kind kind, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	emit(kind, text);
}

void progress_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	emit_formatted(PROGRESS_NOTE, format, args);
	va_end(args);
}

void progress_update(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	emit_formatted(PROGRESS_UPDATE, format, args);
	va_end(args);
}

void progress_done(void)
{
	emit(PROGRESS_UPDATE, "");
}
