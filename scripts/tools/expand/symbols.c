// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/expand/symbols.h"

#include <string.h>

#include "scripts/lib/report/json.h"
#include "scripts/tools/expand/layout.h"
#include "scripts/tools/expand/token.h"

#define MAX_TARGETS 8

/* Clang's kCFI adds a symbol PREFIX + NAME for a function NAME. No source code mentions it. */
static const struct {
	const char *prefix;
	const char *content;
} cfi_symbols[] = {
	{ .prefix = "__cfi_", .content = "kCFI preamble with the hash of the function's type" },
	{ .prefix = "__kcfi_typeid_", .content = "kCFI hash of the function's type" },
};

/* A label made by assembly code has no size. It reaches to the next symbol. */
static guint64 extent(const struct ko *object, const struct ko_symbol *symbol,
		      const struct ko_section *section)
{
	guint64 end = section->header.sh_size;
	const struct ko_symbol *other;

	if (symbol->size)
		return symbol->size;
	ko_for_each(other, object->symbols)
		if (other->section == symbol->section && other->value > symbol->value)
			end = MIN(end, other->value);
	return end - MIN(symbol->value, end);
}

static char *describe_pointers(const struct ko *object, const struct ko_section *section,
			       guint64 start, guint64 size)
{
	g_autoptr(GArray) relocations = ko_relocations_of(object, section);
	g_autoptr(GString) targets = g_string_new(NULL);
	const struct ko_relocation *relocation;
	unsigned int count = 0;

	ko_for_each(relocation, relocations) {
		const char *name;

		if (relocation->offset < start || relocation->offset - start >= size)
			continue;
		name = ko_target_name(object,
				      ko_follow(object, section, relocations, relocation->offset));
		if (name && ++count <= MAX_TARGETS)
			g_string_append_printf(targets, "%s%s", count > 1 ? ", " : "", name);
	}
	if (!count)
		return NULL;
	return g_strdup_printf("%s %s%s",
			       size < count * ko_pointer_size(object) ? "offset to" : "points to",
			       targets->str, count > MAX_TARGETS ? " and more" : "");
}

static char *describe_content(const struct ko *object, const struct ko_symbol *symbol,
			      const struct ko_section *section, guint64 size)
{
	const struct ko_symbol *owner = ko_symbol_at(object, symbol->section, symbol->value);
	const char *string = ko_string(section, symbol->value);
	g_autofree char *escaped = NULL;
	char *pointers;

	if (owner && owner != symbol && owner->value == symbol->value)
		return g_strconcat("alias of ", owner->name, NULL);
	if (symbol->type == STT_FUNC)
		return g_strdup("code");
	pointers = describe_pointers(object, section, symbol->value, size);
	if (pointers || !string || strlen(string) + 1 != size)
		return pointers;
	escaped = g_strescape(string, NULL);
	return g_strdup_printf("\"%s\"", escaped);
}

static json_t *describe(const struct ko *object, const struct ko_symbol *symbol, const char *known)
{
	const struct ko_section *section =
		symbol->section == SHN_UNDEF ? NULL : ko_section_at(object, symbol->section);
	guint64 size = section ? extent(object, symbol, section) : 0;
	g_autofree char *content =
		section && !known ? describe_content(object, symbol, section, size) : NULL;

	if (symbol->section == SHN_UNDEF)
		known = "needed from elsewhere";
	return json_pack("{s:o, s:o, s:I, s:b, s:o}", "name", json_text(symbol->name), "section",
			 json_text(section ? section->name : NULL), "size", (json_int_t)size,
			 "global", symbol->bind != STB_LOCAL, "content",
			 json_text(known ?: content));
}

static const char *describe_cfi(const char *name, GHashTable *named)
{
	for (size_t i = 0; i < G_N_ELEMENTS(cfi_symbols); i++)
		if (g_str_has_prefix(name, cfi_symbols[i].prefix) &&
		    g_hash_table_contains(named, name + strlen(cfi_symbols[i].prefix)))
			return cfi_symbols[i].content;
	return NULL;
}

json_t *expand_symbols_find(const struct ko *object, const char *code, const char *before)
{
	/* Inline assembly builds names from adjacent strings, which the layout joins. */
	g_autofree char *joined = expand_layout_code(code, G_MAXINT);
	g_autoptr(GHashTable) named = expand_token_words(joined);
	g_autoptr(GHashTable) older = expand_token_words(before);
	json_t *symbols = json_array();
	const struct ko_symbol *symbol;

	ko_for_each(symbol, object->symbols) {
		const char *cfi = describe_cfi(symbol->name, named);

		if (cfi ||
		    (g_hash_table_contains(named, symbol->name) &&
		     (symbol->section == SHN_UNDEF || !g_hash_table_contains(older, symbol->name))))
			json_array_append_new(symbols, describe(object, symbol, cfi));
	}
	return symbols;
}
