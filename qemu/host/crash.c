// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/crash.h"

#include <string.h>

#include "scripts/base/text.h"

#define PANIC "Kernel panic - not syncing: "
#define HALTED "System halted"
#define SEARCHED_LINES 400
#define PLAIN_LINES 15
#define EXCERPT_LINES 40

enum vm_end crash_kind(const char *console, enum vm_end otherwise)
{
	const char *recent = text_last_lines(console, SEARCHED_LINES);

	/* With oops=panic, an oops ends in this panic. */
	if (g_regex_match_simple(PANIC ".*Fatal exception", recent, G_REGEX_RAW, 0))
		return VM_OOPS;
	if (strstr(recent, PANIC))
		return VM_PANIC;
	return strstr(recent, HALTED) ? VM_POWEROFF : otherwise;
}

bool crash_is_final(const char *console)
{
	return g_regex_match_simple("(---\\[ end " PANIC "|reboot: .*" HALTED ").*\n",
				    text_last_lines(console, 2), G_REGEX_RAW, 0);
}

char *crash_excerpt(const char *console)
{
	static const char first_line[] =
		"^.*(BUG: |kernel BUG at|Oops|general protection fault|Unable to handle|"
		"Internal error|CFI failure|NMI received|modlab init: |" PANIC ")";
	static const char noise[] =
		"^(\\[[^]]*\\])* *(\\? |</?[A-Z]+>|Code: |Hardware name|Kernel Offset|PKRU|"
		"([A-Z][A-Z0-9]{1,2}|x[0-9]+|sp) ?: +([0-9a-f]{4}[: (]|[0-9a-f]{16}))";
	g_autoptr(GRegex) start = g_regex_new(first_line, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GRegex) skip = g_regex_new(noise, G_REGEX_RAW, 0, NULL);
	const char *from = text_last_lines(console, SEARCHED_LINES);
	g_autoptr(GMatchInfo) match = NULL;
	GString *excerpt = g_string_new(NULL);
	g_auto(GStrv) lines = NULL;
	int offset, kept = 0;

	if (g_regex_match(start, from, 0, &match) &&
	    g_match_info_fetch_pos(match, 0, &offset, NULL))
		from += offset;
	else
		from = text_last_lines(console, PLAIN_LINES);

	lines = g_strsplit(from, "\n", -1);
	for (char **line = lines; *line && kept < EXCERPT_LINES; line++) {
		bool is_location = strstr(*line, "RIP: 0010:");

		if (!*g_strchomp(*line) || (!is_location && g_regex_match(skip, *line, 0, NULL)))
			continue;
		g_string_append_printf(excerpt, "  %.300s\n", *line);
		kept++;
	}
	return g_string_free(excerpt, FALSE);
}
