/* SPDX-License-Identifier: GPL-2.0 */
/* A small C tokenizer, which is enough to find a macro's arguments and to format code. */
#ifndef MODLAB_EXPAND_TOKEN_H
#define MODLAB_EXPAND_TOKEN_H

#include <glib.h>

enum token_kind {
	TOKEN_WORD, /* an identifier or a number */
	TOKEN_STRING,
	TOKEN_OTHER, /* a character constant, or one character of punctuation */
};

struct token {
	enum token_kind kind;
	const char *start;
	size_t length;
	bool spaced; /* white space or a comment comes before it */
};

/* Reads the token at *@text and moves past it. Returns false at the end of the text. */
bool expand_token_next(const char **text, struct token *token);

bool expand_token_is(const struct token *token, const char *text);

/* Returns the set of all words in @text, including those inside strings. */
GHashTable *expand_token_words(const char *text);

#endif
