// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/log_prefix.h"

#include <string.h>

#define TIME_OF_DAY "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"
#define ISO_TIME "\\d{4}-\\d\\d-\\d\\d[T ]" TIME_OF_DAY "(?:Z|[+-]\\d\\d:?\\d\\d)?"
#define SYSLOG_TIME "[A-Z][a-z]{2} [ \\d]\\d " TIME_OF_DAY

/* Seconds since boot, a date or a difference: each has a digit in it. So has a caller's ID. */
#define BRACKETS "(?:\\[[^\\]\\d]{0,40}\\d[^\\]]{0,60}\\]){1,2}"

/* The host's name and the program's, as in "box kernel: " and "box sh[12]: ". */
#define SENDER "[\\w.-]+ (?:kernel|[\\w.-]+\\[\\d+\\]): "

/* In this order. Each is optional, and ends with the one space that follows it. */
/* clang-format off */
static const char prefix_pattern[] =
	"^(?:\\d+,\\d+,\\d+,[^;\\s]*;)?"			/* /dev/kmsg */
	"(?:<\\d+>)?"						/* dmesg -r */
	"(?:[a-z0-9]+ *:[a-z]+ *: )?"				/* dmesg -x */
	"(?:(?:" SYSLOG_TIME "|" ISO_TIME "|" BRACKETS ") " SENDER ")?"	/* the journal */
	"(?:" ISO_TIME " )?"					/* a CI runner, dmesg */
	"(?:" BRACKETS " ?)?";					/* dmesg, the console */
/* clang-format on */

/* Copies a line to @to, which may be the same place, without its colours. Returns its length. */
static size_t copy_uncoloured(char *to, const char *from, const char *end)
{
	const char *start = to;

	while (from < end) {
		if (from[0] == '\033' && from[1] == '[') {
			const char *last = from + 2 + strspn(from + 2, "0123456789;");

			if (*last == 'm' || *last == 'K') {
				from = last + 1;
				continue;
			}
		}
		*to++ = *from++;
	}
	return to - start;
}

void log_prefixes_remove(GString *text)
{
	g_autoptr(GRegex)
		prefix = g_regex_new(prefix_pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	const char *end = text->str + text->len;
	char *to = text->str;

	for (const char *line = text->str, *next; line < end; line = next) {
		const char *newline = memchr(line, '\n', end - line);
		g_autoptr(GMatchInfo) match = NULL;
		int prefix_length = 0;
		size_t length;

		next = newline ? newline + 1 : end;
		length = copy_uncoloured(to, line, next);

		/* Most lines of a large file are diagnostics or indented, and have no prefix. */
		if (length && !strchr("# ", *to) &&
		    g_regex_match_full(prefix, to, (gssize)length, 0, 0, &match, NULL))
			g_match_info_fetch_pos(match, 0, NULL, &prefix_length);
		memmove(to, to + prefix_length, length - prefix_length);
		to += length - prefix_length;
	}
	g_string_truncate(text, to - text->str);
}
