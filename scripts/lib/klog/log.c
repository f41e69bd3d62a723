// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/klog/log.h"

#include <string.h>

#include "scripts/lib/klog/record.h"

static constexpr guint MAX_BRIEF_LINES = 36;
static constexpr size_t FLOOD_SIZE = 32 << 10;

/* This matches registers, unreliable stack frames, and lines that are the same in every report. */
#define NOISE                                                                                                                     \
	"^\\s*($|\\? |</?[A-Z]+>|Code: |Hardware name|Kernel Offset|PKRU|CPU: |Tainted: |PGD |#PF: error|"                        \
	"Modules linked in|---\\[ end |-+\\[ cut here |[=-]{20}|Redzone |Object  |Padding |dump_stack|show_stack|dump_backtrace|" \
	"([A-Z][A-Z0-9]{1,2}|x[0-9]+|sp|lr) ?: +([0-9a-f]{4}[: (](?!\\w+\\+)|[0-9a-f]{16}))"

/* From these functions on, a backtrace shows only how the task entered the kernel. */
#define ENTRY "^\\s*(entry_SYSCALL|do_syscall_64|el0_svc|__do_sys_|idempotent_init|ret_from_fork)"

char *klog_plain(const char *log)
{
	GString *plain = g_string_new(NULL);

	klog_for_each_record(record, log)
		g_string_append_c(g_string_append(plain, record.text), '\n');
	g_string_replace(plain, "\r", "", 0);

	/* Line breaks and tabs are decoded. Other control characters are safer left escaped. */
	g_string_replace(plain, "\\x0a", "\n", 0);
	g_string_replace(plain, "\\x09", "\t", 0);
	return g_string_free(plain, FALSE);
}

unsigned int klog_count_reports(const char *log, enum splat_kind kinds)
{
	unsigned int count = 0;

	splat_for_each(splat, log, kinds)
		count++;
	return count;
}

bool klog_is_flood(const char *records)
{
	return strnlen(records, FLOOD_SIZE) == FLOOD_SIZE;
}

char *klog_fullest(const char *records, const char *console)
{
	unsigned int on_console = klog_count_reports(console, SPLAT_ANY);
	g_autofree char *plain = klog_plain(records);

	if (on_console && on_console > klog_count_reports(plain, SPLAT_ANY))
		return klog_plain(console);
	return g_steal_pointer(&plain);
}

GPtrArray *klog_brief(const struct splat *splat)
{
	g_autoptr(GRegex) noise = g_regex_new(NOISE, G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) entry = g_regex_new(ENTRY, G_REGEX_RAW, 0, NULL);
	g_autofree char *text = g_strndup(splat->start, splat->end - splat->start);
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	bool is_past_entry = false;

	text_for_each_line(line, text) {
		if (lines->len == MAX_BRIEF_LINES)
			break;
		/* A report from KASAN or lockdep continues with more backtraces. */
		is_past_entry = g_regex_match(entry, line, 0, NULL) ||
				(is_past_entry && *line == ' ');
		if (!is_past_entry && !g_regex_match(noise, line, 0, NULL))
			g_ptr_array_add(lines, g_strdup(line));
		if (is_past_entry && !(splat->kind & (SPLAT_CORRUPTION | SPLAT_LOCKING)))
			break;
	}
	return lines;
}
