// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/args.h"

static void append(struct args *args, char *word)
{
	/* The size is rounded up to a power of two, so that a long list is seldom copied. */
	args->words = g_renew(const char *, args->words, 1UL << g_bit_storage(args->count + 1));
	args->words[args->count++] = word;
	args->words[args->count] = NULL;
}

void args_add_all(struct args *args, const char *const *words)
{
	for (; words && *words; words++)
		append(args, g_strdup(*words));
}

void args_add_printf(struct args *args, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	append(args, g_strdup_vprintf(format, values));
	va_end(values);
}

char **args_finish(struct args *args)
{
	char **words = (char **)args->words ?: g_new0(char *, 1);

	*args = (struct args){};
	return words;
}

void args_clear(struct args *args)
{
	g_strfreev(args_finish(args));
}
