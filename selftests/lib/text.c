// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "selftests/lib/system.h"
#include "selftests/lib/text.h"

char *format(const char *template, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, template);
	length = vasprintf(&text, template, args);
	va_end(args);
	if (length < 0)
		case_broken("out of memory");
	return text;
}

unsigned int text_count(const char *text, const char *piece)
{
	unsigned int count = 0;

	if (!*piece)
		case_broken("cannot search for an empty string");
	for (; (text = strstr(text, piece)); text += strlen(piece))
		count++;
	return count;
}

const char *text_out_of_order(const char *text, const char *const *pieces)
{
	for (; *pieces; pieces++) {
		text = strstr(text, *pieces);
		if (!text)
			return *pieces;
		text += strlen(*pieces);
	}
	return NULL;
}
