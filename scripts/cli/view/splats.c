// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/splats.h"

#include <string.h>

#include "scripts/lib/klog/log.h"
#include "scripts/lib/report/terminal.h"

static constexpr guint MAX_REPORTS = 20;

static char *brief_text(const struct splat *splat)
{
	g_autoptr(GPtrArray) lines = klog_brief(splat);
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < lines->len; i++)
		g_string_append_printf(text, "  %s\n", (char *)lines->pdata[i]);
	return g_string_free(text, FALSE);
}

void cli_splats_print(FILE *stream, const char *log, const char *shown)
{
	g_autoptr(GHashTable)
		printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unsigned int left_out = 0;

	splat_for_each(splat, log, SPLAT_ANY) {
		char *text;

		if (memmem(shown, strlen(shown), splat.title, splat.title_length))
			continue;
		text = g_hash_table_size(printed) < MAX_REPORTS ? brief_text(&splat) : NULL;
		if (!text || !g_hash_table_add(printed, text)) {
			left_out++;
			continue;
		}
		terminal_print(stream, STYLE_WARNING, "The kernel reported:\n");
		terminal_print(stream, STYLE_PLAIN, "%s", text);
	}
	if (left_out)
		terminal_print(stream, STYLE_WARNING,
			       "The kernel made %u more report%s, which dmesg shows.\n", left_out,
			       left_out == 1 ? "" : "s");
}
