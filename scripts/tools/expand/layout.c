// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/layout.h"

#include <string.h>

#include "scripts/tools/expand/token.h"

#define INDENT 4

struct layout {
	GString *out;
	GString *line; /* the statement so far */
	GString *open; /* the brackets that are not closed yet */
	unsigned int blocks; /* how many of them are braces */
	unsigned int width;
	bool in_asm;
	bool quoted; /* inside an assembler string, which can span several C strings */
};

/*
 * Returns where to fold @text. It prefers the space within @room that is inside the fewest
 * parentheses, unless most of the line would stay empty. A word longer than @room is not split.
 */
static size_t find_fold(const char *text, size_t room)
{
	int depth = 0, fold_depth = 0;
	const char *rest = text;
	struct token token;
	size_t fold = 0;

	while (expand_token_next(&rest, &token)) {
		if (token.spaced && token.start > text &&
		    (fold < room / 3 || depth <= fold_depth)) {
			fold = token.start - text;
			fold_depth = depth;
		}
		if (fold && (size_t)(rest - text) > room)
			return fold;
		depth += expand_token_is(&token, "(") - expand_token_is(&token, ")");
	}
	return strlen(text);
}

void expand_layout_fold(GString *out, const char *text, unsigned int indent, unsigned int width)
{
	unsigned int margin = MIN(indent, width / 2);

	for (unsigned int extra = 0; *text; extra = INDENT) {
		size_t length = find_fold(text, width - MIN(margin + extra, width));
		g_autofree char *piece = g_strndup(text, length);

		g_string_append_printf(out, "%*s%s\n", margin + extra, "", g_strchomp(piece));
		text += length;
	}
}

static void end_line(struct layout *layout)
{
	expand_layout_fold(layout->out, layout->line->str, INDENT * layout->blocks, layout->width);
	g_string_truncate(layout->line, 0);
}

static void add(struct layout *layout, const struct token *token)
{
	const GString *line = layout->line;
	char last = line->len ? line->str[line->len - 1] : '(';
	bool pastes = g_str_has_prefix(token->start, "##") && last != ',';

	if (token->spaced && last != '(' && !pastes && !strchr(",;)", *token->start))
		g_string_append_c(layout->line, ' ');
	g_string_append_len(layout->line, token->start, (gssize)token->length);
}

/* Whether appending @c to the string @text would lengthen an escape such as \0 at its end. */
static bool continues_escape(const GString *text, char c)
{
	const char *escape = strrchr(text->str, '\\');

	return escape && g_ascii_isxdigit(c) &&
	       g_regex_match_simple("^\\\\([0-7]{1,2}|x[[:xdigit:]]+)$", escape, G_REGEX_RAW, 0);
}

/* Returns the joined contents of the string @token and of the strings that follow it. */
static GString *join_strings(struct token token, const char **rest)
{
	GString *text = g_string_new(NULL);
	const char *next = *rest;

	do {
		if (continues_escape(text, token.start[1]))
			break;
		g_string_append_len(text, token.start + 1, MAX((gssize)token.length - 2, 0));
		*rest = next;
	} while (expand_token_next(&next, &token) && token.kind == TOKEN_STRING);
	return text;
}

/* Removes the first assembler directive from the C-escaped *@text. Returns it with tidy spaces. */
static char *take_directive(struct layout *layout, const char **text)
{
	GString *directive = g_string_new(NULL);
	bool ended = false;
	const char *at = *text;

	while (*at && !ended) {
		size_t length = at[0] == '\\' && at[1] ? 2 : 1;
		bool blank = !layout->quoted && (g_ascii_isspace(*at) || !strncmp(at, "\\t", 2));

		layout->quoted ^= !strncmp(at, "\\\"", 2);
		ended = !layout->quoted && (*at == ';' || !strncmp(at, "\\n", 2));
		if (ended)
			g_string_truncate(directive, strlen(g_strchomp(directive->str)));
		if (!blank)
			g_string_append_len(directive, at, (gssize)length);
		else if (!g_str_has_suffix(directive->str, " "))
			g_string_append_c(directive, ' ');
		at += length;
	}
	*text = at + strspn(at, " \t");
	return g_string_free(directive, FALSE);
}

static void add_string(struct layout *layout, const struct token *token, const char **rest)
{
	g_autoptr(GString) text = join_strings(*token, rest);
	const char *left = text->str;

	add(layout, &(struct token){ .start = "\"", .length = 1, .spaced = token->spaced });
	while (layout->in_asm && *left) {
		g_autofree char *directive = take_directive(layout, &left);

		g_string_append(layout->line, directive);
		if (*left) {
			g_string_append_c(layout->line, '"');
			end_line(layout);
			g_string_printf(layout->line, "%*s\"", INDENT, "");
		}
	}
	g_string_append_printf(layout->line, "%s\"", left);
}

static char innermost(const struct layout *layout)
{
	return layout->open->len ? layout->open->str[layout->open->len - 1] : '\0';
}

static bool is_followed_by(const char *rest, const char *characters)
{
	struct token next;

	return expand_token_next(&rest, &next) && strchr(characters, *next.start);
}

static void add_punctuation(struct layout *layout, const struct token *token, const char *rest)
{
	char c = *token->start;

	if (c == ';' && !layout->line->len)
		return;
	if (c == '}' && innermost(layout) == '{') {
		end_line(layout);
		layout->blocks--;
	}
	if ((c == '}' && innermost(layout) == '{') || (c == ')' && innermost(layout) == '('))
		g_string_truncate(layout->open, layout->open->len - 1);
	add(layout, token);
	if (c == '(' || c == '{')
		g_string_append_c(layout->open, c);

	if (c == ';')
		layout->in_asm = false;
	if (c == '{' || (c == ',' && innermost(layout) == '{') ||
	    (c == ';' && innermost(layout) != '(') || (c == '}' && !is_followed_by(rest, ",;)")))
		end_line(layout);
	layout->blocks += c == '{';
}

char *expand_layout_code(const char *code, unsigned int width)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) open = g_string_new(NULL);
	struct layout layout = {
		.out = g_string_new(NULL),
		.line = line,
		.open = open,
		.width = width,
	};
	struct token token;

	while (expand_token_next(&code, &token)) {
		if (token.kind == TOKEN_STRING) {
			add_string(&layout, &token, &code);
		} else if (token.kind == TOKEN_OTHER) {
			add_punctuation(&layout, &token, code);
		} else {
			layout.in_asm |= expand_token_is(&token, "asm") ||
					 expand_token_is(&token, "__asm__");
			add(&layout, &token);
		}
	}
	end_line(&layout);
	return g_string_free(layout.out, FALSE);
}
