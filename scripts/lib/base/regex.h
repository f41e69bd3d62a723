/* SPDX-License-Identifier: GPL-2.0 */
/* Regular expressions for makefiles and logs, which have many lines and need not be UTF-8. */
#ifndef MODLAB_BASE_REGEX_H
#define MODLAB_BASE_REGEX_H

#include <glib.h>

static inline GRegex *regex_new(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

static inline bool regex_matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* @replacement is plain text. */
static inline char *regex_replace(const char *pattern, const char *text, const char *replacement)
{
	g_autoptr(GRegex) regex = regex_new(pattern);

	return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL) ?: g_strdup(text);
}

#endif
