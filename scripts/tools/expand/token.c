// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/token.h"

#include <string.h>

#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_$"

static const char *skip_space(const char *text)
{
	for (;;) {
		if (g_ascii_isspace(*text) || (text[0] == '\\' && g_ascii_isspace(text[1]))) {
			text++;
		} else if (text[0] == '/' && text[1] == '/') {
			text += strcspn(text, "\n");
		} else if (text[0] == '/' && text[1] == '*') {
			const char *end = strstr(text + 2, "*/");

			text = end ? end + 2 : text + strlen(text);
		} else {
			return text;
		}
	}
}

/* A literal that is not closed ends with its line. */
static size_t literal_length(const char *text)
{
	size_t length = 1;

	while (text[length] && text[length] != '\n' && text[length] != *text)
		length += text[length] == '\\' && text[length + 1] ? 2 : 1;
	return length + (text[length] == *text);
}

bool expand_token_next(const char **text, struct token *token)
{
	const char *start = skip_space(*text);

	if (!*start)
		return false;
	*token = (struct token){
		.kind = TOKEN_WORD,
		.start = start,
		.length = strspn(start, WORD_CHARACTERS),
		.spaced = start != *text,
	};
	if (!token->length) {
		token->kind = *start == '"' ? TOKEN_STRING : TOKEN_OTHER;
		token->length = *start == '"' || *start == '\'' ? literal_length(start) : 1;
	}
	*text = start + token->length;
	return true;
}

bool expand_token_is(const struct token *token, const char *text)
{
	return token->length == strlen(text) && !strncmp(token->start, text, token->length);
}

GHashTable *expand_token_words(const char *text)
{
	GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	while (*text) {
		size_t length = strspn(text, WORD_CHARACTERS);

		if (length)
			g_hash_table_add(words, g_strndup(text, length));
		text += length ?: (text[0] == '\\' && text[1] ? 2 : 1);
	}
	return words;
}
