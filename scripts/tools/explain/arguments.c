// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/arguments.h"

#include <errno.h>
#include <string.h>

/* The kernel's isspace() includes 0xa0, although that byte also occurs in UTF-8 text. */
#define SPACES " \t\n\v\f\r\xa0"

bool explain_argument_next(char **text, struct kernel_argument *argument)
{
	char *start = *text + strspn(*text, SPACES), *end, *value;
	bool quoted = *start == '"', in_quotes = quoted;

	*text = start;
	if (!*start)
		return false;
	start += quoted;
	for (end = start; *end && (in_quotes || !strchr(SPACES, *end)); end++)
		in_quotes ^= *end == '"';
	*text = *end ? end + 1 : end;
	*end = '\0';

	/* A leading equals sign is part of the name. */
	value = *start ? strchr(start + 1, '=') : NULL;
	if (value) {
		*value++ = '\0';
		if (*value == '"') {
			value++;
			quoted = true;
		}
	}
	if (quoted && end > start && end[-1] == '"')
		end[-1] = '\0';
	*argument = (struct kernel_argument){ .name = start, .value = value };
	return value || !g_str_equal(start, "--");
}

bool explain_argument_is(const struct kernel_argument *argument, const char *name)
{
	for (const char *typed = argument->name; *typed || *name; typed++, name++)
		if ((*typed == '-' ? '_' : *typed) != (*name == '-' ? '_' : *name))
			return false;
	return true;
}

int explain_argument_bool(const char *value, bool takes_enable)
{
	if (!value || strspn(value, "yYtT1") || !g_ascii_strncasecmp(value, "on", 2))
		return 1;
	if (strspn(value, "nNfF0") || !g_ascii_strncasecmp(value, "of", 2))
		return 0;
	if (takes_enable && strspn(value, "eEdD"))
		return g_ascii_tolower(*value) == 'e';
	return -EINVAL;
}

/* Like the kernel, this reports an overflow even if invalid characters follow the digits. */
static int parse_magnitude(const char *text, guint64 *magnitude)
{
	bool overflow = false;
	const char *digits;
	int base = 10;

	if (text[0] == '0')
		base = g_ascii_tolower(text[1]) == 'x' && g_ascii_isxdigit(text[2]) ? 16 : 8;
	digits = base == 16 ? text + 2 : text;
	*magnitude = 0;
	for (text = digits; g_ascii_isxdigit(*text) && g_ascii_xdigit_value(*text) < base; text++) {
		overflow |= !g_uint64_checked_mul(magnitude, *magnitude, base);
		overflow |=
			!g_uint64_checked_add(magnitude, *magnitude, g_ascii_xdigit_value(*text));
	}
	if (overflow)
		return -ERANGE;
	return text == digits || text[*text == '\n'] ? -EINVAL : 0;
}

int explain_argument_check_integer(const char *value, unsigned int bits, bool is_signed)
{
	bool negative = is_signed && *value == '-';
	guint64 limit = (G_MAXUINT64 >> (64 - bits + is_signed)) + negative;
	guint64 magnitude;
	int status = parse_magnitude(value + (negative || *value == '+'), &magnitude);

	if (status)
		return status;
	return magnitude > limit ? -ERANGE : 0;
}
