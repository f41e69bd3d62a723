// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/log_prefix.h"

#include <string.h>

#include "scripts/lib/klog/record.h"

/* Copies a line without its colour codes, and returns the new length. @to may equal @from. */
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
	const char *end = text->str + text->len;
	char *to = text->str;

	for (const char *line = text->str, *next; line < end; line = next) {
		const char *newline = memchr(line, '\n', end - line);
		size_t length, prefix_length = 0;

		next = newline ? newline + 1 : end;
		length = copy_uncoloured(to, line, next);

		/* Most lines of a large file are diagnostics or indented, and have no prefix. */
		if (length && !strchr("# ", *to))
			prefix_length = klog_saved_prefix_length(to, length);
		memmove(to, to + prefix_length, length - prefix_length);
		to += length - prefix_length;
	}
	g_string_truncate(text, to - text->str);
}
