// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/text.h"

#include <string.h>

char *text_printable(const char *text, gssize size)
{
	g_autofree char *valid = g_utf8_make_valid(text, size);
	GString *printable = g_string_new(NULL);

	for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
		gunichar c = g_utf8_get_char(next);

		if (c == '\r' && next[1] == '\n')
			continue;
		if (g_unichar_iscntrl(c) && c != '\n' && c != '\t')
			g_string_append_printf(printable, "\\x%02x", c);
		else
			g_string_append_unichar(printable, c);
	}
	return g_string_free(printable, FALSE);
}

char *text_stream_printable(struct text_stream *stream, const char *bytes, size_t size)
{
	g_autoptr(GString) text = g_string_new_len(stream->pending, (gssize)stream->size);
	const char *end, *last;

	g_string_append_len(text, bytes, (gssize)size);
	end = text->str + text->len;
	last = g_utf8_find_prev_char(text->str, end);
	stream->size = 0;
	if (last && (size_t)(end - last) < sizeof(stream->pending) &&
	    (end - last < g_utf8_next_char(last) - last || (*last == '\r' && end - last == 1))) {
		stream->size = end - last;
		memcpy(stream->pending, last, stream->size);
	}
	return text_printable(text->str, (gssize)(text->len - stream->size));
}

const char *text_last_lines(const char *text, unsigned int count)
{
	const char *start = text + strlen(text);

	for (; count && start > text; count--) {
		const char *newline = memrchr(text, '\n', start - 1 - text);

		start = newline ? newline + 1 : text;
	}
	return start;
}

void text_lines_clear(struct text_lines *lines)
{
	g_clear_pointer(&lines->line, g_free);
}

char *text_lines_next(struct text_lines *lines)
{
	const char *start = lines->rest;
	const char *end = strchrnul(start, '\n');

	text_lines_clear(lines);
	if (!*start)
		return NULL;
	lines->rest = *end ? end + 1 : end;
	if (end > start && end[-1] == '\r')
		end--;
	lines->line = g_strndup(start, end - start);
	return lines->line;
}

char *text_capture(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

int text_compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

size_t text_distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new(size_t, length + 1);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replace =
				diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
			size_t insert_or_delete = MIN(row[j - 1], row[j]) + 1;

			diagonal = row[j];
			row[j] = MIN(replace, insert_or_delete);
		}
	}
	return row[length];
}

const char *text_nearest(const char *word, const char *const *names)
{
	const char *nearest = NULL;
	size_t best = G_MAXSIZE;

	for (; *names; names++) {
		size_t candidate = text_distance(word, *names);

		if (candidate < best) {
			best = candidate;
			nearest = *names;
		}
	}
	return nearest;
}
