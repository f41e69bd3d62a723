// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/expansion.h"

#include <string.h>

#include "scripts/lib/base/text.h"
#include "scripts/lib/report/terminal.h"
#include "scripts/tools/expand/layout.h"

#define GUTTER " | "
#define NARROWEST_COLUMN 48
#define INDENT 4

const char *const cli_expansion_parts[] = { "layers", "code", "symbols", NULL };

/* The text of one form, which is printed as a column. */
struct column {
	GPtrArray *lines;
	GByteArray *styles; /* an enum style for each line */
	unsigned int width;
};

static const char *string_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void add_lines(struct column *column, enum style style, int indent, const char *text)
{
	g_autofree char *printable = text_printable(text, -1);

	text_for_each_line(line, g_strdelimit(g_strchomp(printable), "\t", ' ')) {
		g_ptr_array_add(column->lines, g_strdup_printf("%*s%s", indent, "", line));
		g_byte_array_append(column->styles, &(guint8){ style }, 1);
	}
}

static void add_folded(struct column *column, enum style style, int indent, const char *text)
{
	g_autoptr(GString) folded = g_string_new(NULL);

	expand_layout_fold(folded, text, indent, column->width);
	add_lines(column, style, 0, folded->str);
}

static void append_list(GString *text, const char *first, const json_t *strings)
{
	const json_t *string;
	size_t i;

	json_array_foreach(strings, i, string)
		g_string_append_printf(text, "%s%s", i ? ", " : first, json_string_value(string));
}

static void add_definition(struct column *column, const char *definition)
{
	/* In the compiler's output, the first space comes just before the macro's body. */
	size_t head_length = strcspn(definition, " ");
	g_autofree char *body =
		expand_layout_code(definition + head_length, column->width - INDENT);
	g_autoptr(GString) head = g_string_new("#define ");

	g_string_append_len(head, definition, (gssize)head_length);
	g_string_replace(head, ",", ", ", 0);
	if (!strchr(g_strchomp(body), '\n') && head->len + 1 + strlen(body) <= column->width) {
		g_string_append_printf(head, " %s", body);
		*body = '\0';
	}
	add_lines(column, STYLE_PLAIN, 0, head->str);
	add_lines(column, STYLE_PLAIN, INDENT, body);
}

static void add_layer(struct column *column, const json_t *layer)
{
	g_autoptr(GString) place = g_string_new("set by Kbuild or the compiler");

	if (string_of(layer, "file"))
		g_string_printf(place, "%s:%lld", string_of(layer, "file"),
				json_integer_value(json_object_get(layer, "line")));
	append_list(place, " if ", json_object_get(layer, "conditions"));
	add_folded(column, STYLE_DIM, 0, place->str);

	add_definition(column, string_of(layer, "definition"));
}

static void fill_layers(struct column *column, const json_t *form)
{
	const json_t *layer;
	size_t i;

	json_array_foreach(json_object_get(form, "layers"), i, layer)
		add_layer(column, layer);
	if (!i)
		add_folded(column, STYLE_WARNING, 0, "(no macro in this form)");
}

static void fill_code(struct column *column, const json_t *form)
{
	const char *code = string_of(form, "code");
	g_autofree char *text = expand_layout_code(code ?: "", column->width);

	if (!code)
		add_folded(column, STYLE_WARNING, 0, "(an #if leaves the line out in this form)");
	else if (!*text)
		add_folded(column, STYLE_WARNING, 0, "(nothing)");
	else
		add_lines(column, STYLE_PLAIN, 0, text);
}

static void add_symbol(struct column *column, const json_t *symbol)
{
	g_autoptr(GString) place = g_string_new(NULL);

	add_lines(column, STYLE_PLAIN, 0, string_of(symbol, "name"));
	if (string_of(symbol, "section"))
		g_string_printf(place, "%s, %lld bytes in %s",
				json_is_true(json_object_get(symbol, "global")) ? "global" :
										  "local",
				json_integer_value(json_object_get(symbol, "size")),
				string_of(symbol, "section"));
	if (string_of(symbol, "content"))
		g_string_append_printf(place, "%s%s", place->len ? ": " : "",
				       string_of(symbol, "content"));
	add_folded(column, STYLE_PLAIN, INDENT, place->str);
}

static void fill_symbols(struct column *column, const json_t *form)
{
	const json_t *symbol;
	size_t i;

	json_array_foreach(json_object_get(form, "symbols"), i, symbol)
		add_symbol(column, symbol);
	if (!i)
		add_folded(column, STYLE_WARNING, 0,
			   string_of(form, "error") ? "(it does not compile)" : "(none)");
}

/* These are in the order of cli_expansion_parts. */
static const struct {
	const char *title;
	void (*fill)(struct column *column, const json_t *form);
} views[] = {
	{ .title = "the macros", .fill = fill_layers },
	{ .title = "the code", .fill = fill_code },
	{ .title = "the object's symbols", .fill = fill_symbols },
};

/* Prints the next row of @column and returns its width. A long line continues on the next row. */
static long print_cell(FILE *stream, struct column *column, guint *row)
{
	char *line = *row < column->lines->len ? column->lines->pdata[*row] : NULL;
	long length = line ? MIN(g_utf8_strlen(line, -1), (long)column->width) : 0;
	const char *rest = line ? g_utf8_offset_to_pointer(line, length) : NULL;

	if (!line)
		return 0;
	terminal_print(stream, column->styles->data[*row], "%.*s", (int)(rest - line), line);
	memmove(line, rest, strlen(rest) + 1);
	*row += !*line;
	return length;
}

static void print_side_by_side(FILE *stream, struct column *left, struct column *right)
{
	guint left_row = 0, right_row = 0;

	fputc('\n', stream);
	while (left_row < left->lines->len || right_row < right->lines->len) {
		fprintf(stream, "%*s", (int)(left->width - print_cell(stream, left, &left_row)),
			"");
		terminal_print(stream, STYLE_DIM, right_row < right->lines->len ? GUTTER : " |");
		print_cell(stream, right, &right_row);
		fputc('\n', stream);
	}
}

static void print_alone(FILE *stream, const struct column *column)
{
	fputc('\n', stream);
	for (guint i = 0; i < column->lines->len; i++) {
		terminal_print(stream, column->styles->data[i], "%s",
			       (char *)column->lines->pdata[i]);
		fputc('\n', stream);
	}
}

static void print_part(FILE *stream, const json_t *forms, size_t part, unsigned int width)
{
	unsigned int half = (width - strlen(GUTTER)) / 2;
	size_t count = MIN(json_array_size(forms), 2);
	bool paired = count == 2 && half >= NARROWEST_COLUMN;
	struct column columns[2];

	for (size_t i = 0; i < count; i++) {
		const json_t *form = json_array_get(forms, i);
		g_autofree char *title =
			g_strdup_printf("As %s: %s", string_of(form, "form"), views[part].title);

		columns[i] = (struct column){
			.lines = g_ptr_array_new_with_free_func(g_free),
			.styles = g_byte_array_new(),
			.width = paired ? half : width,
		};
		add_lines(&columns[i], STYLE_BOLD, 0, title);
		views[part].fill(&columns[i], form);
	}
	if (paired)
		print_side_by_side(stream, &columns[0], &columns[1]);
	for (size_t i = 0; i < count; i++) {
		if (!paired)
			print_alone(stream, &columns[i]);
		g_ptr_array_unref(columns[i].lines);
		g_byte_array_unref(columns[i].styles);
	}
}

void cli_expansion_print(FILE *stream, const json_t *expansion, const char *const *parts,
			 unsigned int width)
{
	g_autoptr(GString) kernel = g_string_new("Linux ");
	g_autoptr(GString) folded = g_string_new(NULL);
	const json_t *forms = json_object_get(expansion, "forms");
	const json_t *form;
	size_t i;

	g_string_append(kernel, string_of(expansion, "release"));
	append_list(kernel, " with ", json_object_get(expansion, "options"));
	expand_layout_fold(folded, kernel->str, 0, width);
	terminal_print(stream, STYLE_BOLD, "%s\n", string_of(expansion, "use"));
	terminal_print(stream, STYLE_DIM, "%s", folded->str);
	for (i = 0; i < G_N_ELEMENTS(views); i++)
		if (!*parts || g_strv_contains(parts, cli_expansion_parts[i]))
			print_part(stream, forms, i, width);
	json_array_foreach(forms, i, form) {
		if (!string_of(form, "error"))
			continue;
		terminal_print(stream, STYLE_BAD, "\nAs %s: it does not compile\n",
			       string_of(form, "form"));
		terminal_print(stream, STYLE_PLAIN, "%s", string_of(form, "error"));
	}
}
