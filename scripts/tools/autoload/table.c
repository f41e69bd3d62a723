// SPDX-License-Identifier: GPL-2.0
/* The compiler reorders a module's aliases, so the entry of an alias is found by its content. */
#include "scripts/tools/autoload/table.h"

#include <string.h>

#include "scripts/tools/autoload/modalias.h"

#define ENTRY_ALIGNMENT 4
#define ENTRY_SIZE_LIMIT 1024

/* The bytes of a device table, or of one of its entries. */
struct span {
	const guint8 *data;
	size_t size;
};

static struct span entry_at(struct span table, size_t entry_size, size_t i)
{
	return (struct span){ table.data + i * entry_size, entry_size };
}

static bool is_zero(struct span span)
{
	return !span.data[0] && !memcmp(span.data, span.data + 1, span.size - 1);
}

static bool number_fits(const struct ko *ko, struct span entry, const struct modalias_field *field)
{
	unsigned int width = field->format->width;
	guint64 number;

	if (field->format->offset + width > entry.size)
		return false;
	number = ko_integer(ko, entry.data + field->format->offset, width);

	/* Some buses write "any value" as 0, and others as a number with all bits set. */
	if (*field->value == '*')
		return !number || number == G_MAXUINT64 >> (64 - 8 * width);
	return number == g_ascii_strtoull(field->value, NULL, 16);
}

/* modpost writes "*" for an empty node name or type, and after a type that other fields follow. */
static bool string_fits(struct span entry, const struct modalias_field *field)
{
	size_t length = *field->key ? strcspn(field->value, "*") : strlen(field->value);
	size_t offset = field->format->offset;

	return offset + length < entry.size && !memcmp(entry.data + offset, field->value, length) &&
	       !entry.data[offset + length];
}

static bool entry_fits(const struct ko *ko, struct span entry, const struct modalias *alias)
{
	for (guint i = 0; i < alias->fields->len; i++) {
		const struct modalias_field *field = modalias_field(alias, i);

		if (!field->format)
			return false;
		if (field->format->width && !number_fits(ko, entry, field))
			return false;
		if (field->format->is_string && !string_fits(entry, field))
			return false;
	}
	return alias->fields->len && !is_zero(entry);
}

static bool entry_has_alias(const struct ko *ko, struct span entry, const GPtrArray *aliases)
{
	for (guint i = 0; i < aliases->len; i++)
		if (entry_fits(ko, entry, aliases->pdata[i]))
			return true;
	return false;
}

static GPtrArray *parse_aliases(const struct ko *ko, const char *bus)
{
	GPtrArray *aliases = g_ptr_array_new_with_free_func((GDestroyNotify)autoload_modalias_free);
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, "alias") && g_str_has_prefix(tag->value, bus))
			g_ptr_array_add(aliases, autoload_modalias_parse(tag->value));
	return aliases;
}

/*
 * The ID structs differ in size between kernels, so this derives the size from the table. It is the
 * smallest size for which the last entry is empty, and the entry before that matches an alias of
 * the module. Returns 0 if there is no such size.
 */
static size_t measure_entries(const struct ko *ko, struct span table, const char *bus)
{
	g_autoptr(GPtrArray) aliases = parse_aliases(ko, bus);

	for (size_t size = ENTRY_ALIGNMENT; size <= MIN(table.size / 2, ENTRY_SIZE_LIMIT);
	     size += ENTRY_ALIGNMENT) {
		size_t last = table.size / size - 1;

		if (table.size % size || !is_zero(entry_at(table, size, last)))
			continue;
		if (entry_has_alias(ko, entry_at(table, size, last - 1), aliases))
			return size;
	}
	return 0;
}

/* Returns an empty span if the symbol's content is not in the file. */
static struct span table_content(const struct ko *ko, const struct ko_symbol *symbol)
{
	const struct ko_section *section = ko_section_at(ko, symbol->section);

	if (!section || !section->data || symbol->value > section->size ||
	    symbol->size > section->size - symbol->value)
		return (struct span){};
	return (struct span){ section->data + symbol->value, symbol->size };
}

char *autoload_table_origin(const struct ko *ko, const char *alias)
{
	g_autoptr(parsed_modalias) parsed = autoload_modalias_parse(alias);
	const struct ko_device_table *table, *unread = NULL;

	ko_for_each(table, ko->device_tables) {
		struct span content = table_content(ko, table->symbol);
		size_t size;

		if (!g_str_equal(table->bus, parsed->bus))
			continue;
		size = parsed->format->has_layout ? measure_entries(ko, content, table->bus) : 0;
		if (!size && content.size && !is_zero(content))
			unread = unread ?: table;
		for (size_t i = 0; size && i < content.size / size; i++)
			if (entry_fits(ko, entry_at(content, size, i), parsed))
				return g_strdup_printf("%s[%zu], by MODULE_DEVICE_TABLE(%s, %s)",
						       table->name, i, table->bus, table->name);
	}
	if (unread)
		return g_strdup_printf("MODULE_DEVICE_TABLE(%s, %s)", unread->bus, unread->name);
	return g_strdup("MODULE_ALIAS()");
}

const char *autoload_table_for_bus(const struct ko *ko, const char *bus)
{
	const struct ko_device_table *table;

	ko_for_each(table, ko->device_tables)
		if (g_str_equal(table->bus, bus))
			return table->name;
	return NULL;
}

void autoload_alias_add_details(const struct module_index *index, const struct module_alias *alias,
				struct args *lines)
{
	static const char *const verbs[] = { "blacklist", "options", "softdep", "install" };
	const struct indexed_module *module = g_hash_table_lookup(index->modules, alias->module);
	g_autoptr(ko_file) ko = module ? ko_open(module->path, NULL) : NULL;
	g_autofree char *needs = module ? g_strjoinv(", ", module->needs) : NULL;

	if (autoload_index_is_builtin(index, alias))
		args_add(lines, "built in, so there is nothing to load");
	if (ko && alias->source == ALIAS_MODULE) {
		g_autofree char *origin = autoload_table_origin(ko, alias->pattern);

		args_add_printf(lines, "from %s", origin);
	}
	if (module)
		args_add_printf(lines, "depends on %s", *needs ? needs : "nothing");
	if (ko && ko_modinfo(ko, "softdep"))
		args_add_printf(lines, "softdep %s", ko_modinfo(ko, "softdep"));
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
		const struct modprobe_directive *line =
			autoload_index_directive(index, verbs[i], alias->module);
		g_autofree char *text = line ? autoload_directive_describe(line) : NULL;

		args_add(lines, text);
	}
}
