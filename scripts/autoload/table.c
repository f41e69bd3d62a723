// SPDX-License-Identifier: GPL-2.0
/* The compiler reorders a module's aliases, so an entry is found by its content. */
#include "scripts/autoload/table.h"

#include <string.h>

#include "scripts/autoload/modalias.h"

static bool number_fits(const struct ko *ko, const guint8 *entry,
			const struct modalias_field *field)
{
	unsigned int width = field->format->width;
	guint64 number = ko_integer(ko, entry + field->format->offset, width);

	/* Each bus has its own way to say "any". */
	if (*field->value == '*')
		return !number || number == G_MAXUINT64 >> (64 - 8 * width);
	return number == g_ascii_strtoull(field->value, NULL, 16);
}

static bool entry_fits(const struct ko *ko, const guint8 *entry, const struct modalias *alias)
{
	for (guint i = 0; i < alias->fields->len; i++) {
		const struct modalias_field *field = modalias_field(alias, i);
		const struct field_format *format = field->format;

		if (!format)
			return false;
		if (format->width && !number_fits(ko, entry, field))
			return false;
		if (!*field->key && strncmp((const char *)entry + format->offset, field->value,
					    alias->format->entry_size - format->offset))
			return false;
	}
	return true;
}

/* The number of entries, or 0 if the layout is not the known one. */
static size_t find_entries(const struct ko *ko, const struct ko_device_table *table,
			   size_t entry_size, const guint8 **entries)
{
	const struct ko_symbol *symbol = table->symbol;
	const struct ko_section *section = ko_section_at(ko, symbol->section);

	if (!entry_size || !ko->is_64 || !section || symbol->size % entry_size ||
	    symbol->value > section->size || symbol->size > section->size - symbol->value)
		return 0;
	*entries = section->data + symbol->value;
	return symbol->size / entry_size;
}

char *table_origin(const struct ko *ko, const char *alias)
{
	g_autoptr(parsed_modalias) parsed = modalias_parse(alias);
	size_t entry_size = parsed->format->entry_size;
	const struct ko_device_table *table;

	ko_for_each(table, ko->device_tables) {
		const guint8 *entries = NULL;
		size_t count;

		if (!g_str_equal(table->bus, parsed->bus))
			continue;
		count = find_entries(ko, table, entry_size, &entries);
		if (!count)
			return g_strdup_printf("MODULE_DEVICE_TABLE(%s, %s)", table->bus,
					       table->name);
		/* The last entry only ends the table. */
		for (size_t i = 0; i < count - 1; i++)
			if (entry_fits(ko, entries + i * entry_size, parsed))
				return g_strdup_printf("%s[%zu], by MODULE_DEVICE_TABLE(%s, %s)",
						       table->name, i, table->bus, table->name);
	}
	return g_strdup("MODULE_ALIAS()");
}

const char *table_for_bus(const struct ko *ko, const char *bus)
{
	const struct ko_device_table *table;

	ko_for_each(table, ko->device_tables)
		if (g_str_equal(table->bus, bus))
			return table->name;
	return NULL;
}

void alias_add_details(const struct module_index *index, const struct alias *alias,
		       GPtrArray *lines)
{
	static const char *const verbs[] = { "blacklist", "options", "softdep", "install" };
	const struct indexed_module *module = g_hash_table_lookup(index->modules, alias->module);
	g_autoptr(ko_file) ko = module ? ko_open(module->path, NULL) : NULL;
	g_autofree char *needs = module ? g_strjoinv(", ", (char **)module->needs) : NULL;

	if (alias_is_builtin(alias))
		g_ptr_array_add(lines, g_strdup("built in, so there is nothing to load"));
	if (ko && alias->source == ALIAS_MODULE) {
		g_autofree char *origin = table_origin(ko, alias->pattern);

		g_ptr_array_add(lines, g_strconcat("from ", origin, NULL));
	}
	if (module)
		g_ptr_array_add(lines,
				g_strconcat("depends on ", *needs ? needs : "nothing", NULL));
	if (ko && ko_modinfo(ko, "softdep"))
		g_ptr_array_add(lines, g_strconcat("softdep ", ko_modinfo(ko, "softdep"), NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
		const struct directive *line =
			module_index_directive(index, verbs[i], alias->module);

		if (line)
			g_ptr_array_add(lines, directive_describe(line));
	}
}
