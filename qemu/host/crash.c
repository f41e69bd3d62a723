// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/internal.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "selftests/lib/splat.h"

#define PANIC "Kernel panic - not syncing: "
#define HALTED "System halted"
#define INIT_FAILURE "modlab init: "
#define SEARCHED_LINES 400
#define PLAIN_LINES 15
#define EXCERPT_LINES 40

enum vm_end vm_crash_kind(const char *console, enum vm_end otherwise)
{
	const char *recent = text_last_lines(console, SEARCHED_LINES);

	/* With oops=panic, an oops ends in this panic. */
	if (g_regex_match_simple(PANIC ".*Fatal exception", recent, G_REGEX_RAW, 0))
		return VM_OOPS;
	if (strstr(recent, PANIC))
		return VM_PANIC;
	return strstr(recent, HALTED) ? VM_POWEROFF : otherwise;
}

bool vm_crash_is_final(const char *console)
{
	return g_regex_match_simple("(---\\[ end " PANIC "|reboot: .*" HALTED ").*\\R",
				    text_last_lines(console, 2), G_REGEX_RAW, 0);
}

static const char *excerpt_start(const char *console)
{
	const char *recent = text_last_lines(console, SEARCHED_LINES);
	const char *agent_error = strstr(recent, INIT_FAILURE);
	struct splat splat;

	/* Warnings are skipped, because an old one would leave no room for the crash. */
	if (splat_find(recent, SPLAT_ANY & ~(SPLAT_WARNING | SPLAT_INIT_POSITIVE), &splat))
		return agent_error && agent_error < splat.start ? agent_error : splat.start;
	return agent_error ?: text_last_lines(console, PLAIN_LINES);
}

char *vm_crash_excerpt(const char *console)
{
	static const char noise[] =
		"^(\\[[^]]*\\])* *(\\? |</?[A-Z]+>|Code: |Hardware name|Kernel Offset|PKRU|"
		"([A-Z][A-Z0-9]{1,2}|x[0-9]+|sp) ?: +([0-9a-f]{4}[: (]|[0-9a-f]{16}))";
	g_autoptr(GRegex) skip = g_regex_new(noise, G_REGEX_RAW, 0, NULL);
	GString *excerpt = g_string_new(NULL);
	int kept = 0;

	text_for_each_line(line, excerpt_start(console)) {
		bool is_noise = g_regex_match(skip, line, 0, NULL) && !strstr(line, "RIP: 0010:");

		g_strchomp(line);
		if (*line && !is_noise && kept++ < EXCERPT_LINES)
			g_string_append_printf(excerpt, "  %.300s\n", line);
	}
	return g_string_free(excerpt, FALSE);
}
