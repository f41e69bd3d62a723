// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/report/markdown.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/terminal.h"

#define CODE_INDENT "    "
#define MARGIN_LIMIT 32

/* This flag is added to the style of inline code, which must not be split across lines. */
#define UNBROKEN 0x40

/* A paragraph's text, with an enum style for each byte. */
struct styled_text {
	GString *text;
	GString *styles;
};

static void styled_text_clear(struct styled_text *styled)
{
	g_string_free(styled->text, TRUE);
	g_string_free(styled->styles, TRUE);
}

typedef struct styled_text styled_text;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(styled_text, styled_text_clear)

static void append(struct styled_text *styled, const char *text, unsigned int style)
{
	g_string_append(styled->text, text);
	while (styled->styles->len < styled->text->len)
		g_string_append_c(styled->styles, (char)style);
}

static struct styled_text collect_text(cmark_node *block, const char *code_quote)
{
	struct styled_text styled = { g_string_new(NULL), g_string_new(NULL) };
	int emphasis = cmark_node_get_type(block) == CMARK_NODE_HEADING;
	cmark_iter *iter = cmark_iter_new(block);
	cmark_event_type event;

	while ((event = cmark_iter_next(iter)) != CMARK_EVENT_DONE) {
		enum style style = emphasis ? STYLE_BOLD : STYLE_PLAIN;
		cmark_node *node = cmark_iter_get_node(iter);

		switch (cmark_node_get_type(node)) {
		case CMARK_NODE_EMPH:
		case CMARK_NODE_STRONG:
			emphasis += event == CMARK_EVENT_ENTER ? 1 : -1;
			break;
		case CMARK_NODE_CODE:
			append(&styled, code_quote, STYLE_DIM);
			append(&styled, cmark_node_get_literal(node), style | UNBROKEN);
			append(&styled, code_quote, STYLE_DIM);
			break;
		case CMARK_NODE_SOFTBREAK:
		case CMARK_NODE_LINEBREAK:
			append(&styled, "\n", style);
			break;
		default:
			append(&styled, cmark_node_get_literal(node) ?: "", style);
		}
	}
	cmark_iter_free(iter);
	return styled;
}

char *markdown_plain_text(cmark_node *node)
{
	g_auto(styled_text) styled = collect_text(node, "");

	return g_strdelimit(g_strdup(styled.text->str), "\n", ' ');
}

static void print_range(FILE *stream, const struct styled_text *styled, size_t from, size_t to)
{
	while (from < to) {
		char style = styled->styles->str[from];
		size_t end = from;

		while (end < to && styled->styles->str[end] == style)
			end++;
		terminal_print(stream, style & ~UNBROKEN, "%.*s", (int)(end - from),
			       styled->text->str + from);
		from = end;
	}
}

/* Starts a line. @margin may hold a list's bullet, which only the first line has. */
static void print_margin(FILE *stream, GString *margin)
{
	terminal_print(stream, STYLE_WARNING, "%s", margin->str);
	g_strcanon(margin->str, "|", ' ');
}

static size_t end_of_word(const struct styled_text *styled, size_t at)
{
	const char *text = styled->text->str;

	while (text[at] && text[at] != '\n' &&
	       (text[at] != ' ' || styled->styles->str[at] & UNBROKEN))
		at++;
	return at;
}

static void print_wrapped(FILE *stream, cmark_node *block, GString *margin, unsigned int width)
{
	g_auto(styled_text) styled = collect_text(block, "`");
	char *text = styled.text->str;

	/* CommonMark has no tables, so a table is a paragraph whose line breaks must stay. */
	if (*text != '|')
		g_strdelimit(text, "\n", ' ');
	for (size_t from = 0; from < styled.text->len;) {
		size_t to = end_of_word(&styled, from);

		while (text[to] == ' ') {
			size_t next = end_of_word(&styled, to + 1);

			if (*text != '|' &&
			    margin->len + g_utf8_strlen(text + from, (gssize)(next - from)) > width)
				break;
			to = next;
		}
		print_margin(stream, margin);
		print_range(stream, &styled, from, to);
		fputc('\n', stream);
		from = to + 1;
	}
}

void markdown_print_code(FILE *stream, const char *text)
{
	text_for_each_line(line, text)
		terminal_print(stream, STYLE_PLAIN, "%s%s\n", *line ? CODE_INDENT : "", line);
}

/* Returns the text that a quotation or a list item puts before its lines. */
static char *block_margin(cmark_node *block, int *number)
{
	cmark_node *list = cmark_node_parent(block);

	if (cmark_node_get_type(block) == CMARK_NODE_BLOCK_QUOTE)
		return g_strdup("| ");
	if (cmark_node_get_list_type(list) != CMARK_ORDERED_LIST)
		return g_strdup("- ");
	if (!cmark_node_previous(block))
		*number = cmark_node_get_list_start(list);
	return g_strdup_printf("%d. ", (*number)++);
}

/* Stores the margin's old width in @block, so that it can be restored when the block ends. */
static void widen_margin(GString *margin, cmark_node *block, int *number)
{
	g_autofree char *more = block_margin(block, number);

	cmark_node_set_user_data(block, GSIZE_TO_POINTER(margin->len));
	if (margin->len < MARGIN_LIMIT)
		g_string_append(margin, more);
}

void markdown_print(FILE *stream, cmark_node *block, unsigned int width)
{
	g_autoptr(GString) margin = g_string_new(NULL);
	cmark_iter *iter = cmark_iter_new(block);
	cmark_event_type event;
	int number = 1;

	while ((event = cmark_iter_next(iter)) != CMARK_EVENT_DONE) {
		cmark_node *node = cmark_iter_get_node(iter);
		cmark_node_type type = cmark_node_get_type(node);

		if (type == CMARK_NODE_BLOCK_QUOTE || type == CMARK_NODE_ITEM) {
			if (event == CMARK_EVENT_ENTER)
				widen_margin(margin, node, &number);
			else
				g_string_truncate(margin,
						  GPOINTER_TO_SIZE(cmark_node_get_user_data(node)));
		} else if (type == CMARK_NODE_CODE_BLOCK) {
			markdown_print_code(stream, cmark_node_get_literal(node));
		} else if (event == CMARK_EVENT_ENTER &&
			   (type == CMARK_NODE_PARAGRAPH || type == CMARK_NODE_HEADING)) {
			print_wrapped(stream, node, margin, width);
		}
	}
	cmark_iter_free(iter);
}
