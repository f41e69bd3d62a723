// SPDX-License-Identifier: GPL-2.0
#include "scripts/cli/view/inspection.h"

#include <string.h>

#include "scripts/lib/report/terminal.h"

/* A cell that is longer than this does not widen its column; it shifts the rest of its row. */
#define COLUMN_LIMIT 36

struct inspection_view {
	FILE *stream;
	json_t *top;
	bool chosen; /* the user selected parts with options */
};

static const char *text_or(json_t *object, const char *key, const char *otherwise)
{
	return json_string_value(json_object_get(object, key)) ?: otherwise;
}

static const char *text(json_t *object, const char *key)
{
	return text_or(object, key, "");
}

static long long number(json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool flag(json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static int width(json_t *rows, const char *key)
{
	size_t widest = 1, i;
	json_t *row;

	json_array_foreach(rows, i, row)
		widest = MAX(widest, strlen(text(row, key)));
	return (int)MIN(widest, COLUMN_LIMIT);
}

#define say(view, ...) terminal_print((view)->stream, STYLE_PLAIN, __VA_ARGS__)

/* Prints a part's heading and returns its rows. The summary leaves out a part that is empty. */
static json_t *begin(const struct inspection_view *view, const char *key, const char *title,
		     const char *legend)
{
	json_t *rows = json_object_get(view->top, key);

	if (!json_array_size(rows) && !view->chosen)
		return NULL;
	terminal_print(view->stream, STYLE_BOLD, "%s", title);
	terminal_print(view->stream, STYLE_DIM, " (%s)", legend);
	say(view, json_array_size(rows) ? "\n" : "\n  none\n");
	return rows;
}

/* The summary shows these tags with the parameters and the device tables instead. */
static bool shown_elsewhere(GHashTable *aliases, json_t *tag)
{
	return g_str_has_prefix(text(tag, "key"), "parm") ||
	       (g_str_equal(text(tag, "key"), "alias") &&
		g_hash_table_contains(aliases, text(tag, "value")));
}

static void print_modinfo(const struct inspection_view *view)
{
	json_t *tags = begin(view, "modinfo", "Tags in .modinfo", "written by, read by, tag"), *tag,
	       *bus;
	g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
	int writer = width(tags, "writer"), reader = width(tags, "reader");
	size_t i, j;

	json_array_foreach(json_object_get(view->top, "devices"), i, bus)
		json_array_foreach(json_object_get(bus, "aliases"), j, tag)
			g_hash_table_add(aliases, (char *)json_string_value(tag));
	json_array_foreach(tags, i, tag) {
		if (!view->chosen && shown_elsewhere(aliases, tag))
			continue;
		terminal_print(view->stream, STYLE_DIM, "  %-*s  %-*s  ", writer,
			       text(tag, "writer"), reader, text(tag, "reader"));
		say(view, "%s=%s\n", text(tag, "key"), text(tag, "value"));
	}
}

static void print_entry(const struct inspection_view *view)
{
	json_t *module = json_object_get(view->top, "this_module"), *row;
	size_t i;

	terminal_print(view->stream, STYLE_BOLD, "Entry points");
	terminal_print(view->stream, STYLE_DIM, " (the loader finds them through __this_module)");
	say(view, "\n");
	json_array_foreach(json_object_get(view->top, "entry_points"), i, row) {
		const char *type = text_or(row, "cfi_type", NULL);
		bool named = !g_str_equal(text(row, "function"), text(row, "alias"));

		say(view, "  %s made %s an alias of %s, in %s%s%s\n", text(row, "macro"),
		    text(row, "alias"),
		    named ? text(row, "function") : "a function with no other name",
		    text(row, "section"), type ? ", with the CFI type " : "", type ?: "");
	}
	say(view, "  __this_module: %lld bytes, name \"%s\"", number(module, "size"),
	    text(module, "name"));
	json_array_foreach(json_object_get(module, "pointers"), i, row)
		say(view, ", %s at +%#llx", text_or(row, "target", "a pointer"),
		    number(row, "offset"));
	say(view, "\n");
}

static void print_devices(const struct inspection_view *view)
{
	json_t *buses = begin(view, "devices", "Device tables",
			      "modpost makes aliases of them, for depmod"),
	       *bus, *row;
	size_t i, j;

	json_array_foreach(buses, i, bus) {
		json_array_foreach(json_object_get(bus, "tables"), j, row)
			say(view, "  MODULE_DEVICE_TABLE(%s, %s): %s, %lld bytes\n",
			    text(bus, "bus"), text(row, "name"), text(row, "symbol"),
			    number(row, "size"));
		json_array_foreach(json_object_get(bus, "aliases"), j, row)
			say(view, "    alias=%s\n", json_string_value(row));
	}
}

static void print_exports(const struct inspection_view *view)
{
	json_t *rows = begin(view, "exports", "Exports", "CRC, who may use it, namespace"), *row;
	int name = width(rows, "name");
	size_t i;

	json_array_foreach(rows, i, row)
		say(view, "  %-*s  %-10s  %-10s  %s\n", name, text(row, "name"),
		    text_or(row, "crc", "-"), flag(row, "gpl_only") ? "GPL only" : "any module",
		    text_or(row, "namespace", "-"));
}

static void print_imports(const struct inspection_view *view)
{
	json_t *rows = begin(view, "imports", "Imports", "CRC, provider"), *row;
	int name = width(rows, "name");
	size_t i;

	json_array_foreach(rows, i, row)
		say(view, "  %-*s  %-10s  %s%s\n", name, text(row, "name"),
		    text_or(row, "crc", "-"), text_or(row, "provider", "not known"),
		    flag(row, "weak") ? ", weak" : "");
}

static void print_params(const struct inspection_view *view)
{
	json_t *rows = begin(view, "parameters", "Parameters", "mode in sysfs, type, description"),
	       *row;
	int name = width(rows, "name");
	size_t i;

	json_array_foreach(rows, i, row) {
		const char *description = text(row, "description");

		say(view, "  %-*s  %s  %s", name, text(row, "name"), text(row, "mode"),
		    text_or(row, "type", "its own setter"));
		if (number(row, "limit"))
			say(view, "[%lld]", number(row, "limit"));
		say(view, "%s%s%s%s\n", flag(row, "unsafe") ? ", unsafe" : "",
		    flag(row, "hardware") ? ", hardware" : "", *description ? ": " : "",
		    description);
	}
}

static void print_freed(const struct inspection_view *view)
{
	const char *separator = " ";
	json_t *row;
	size_t i;

	terminal_print(view->stream, STYLE_BOLD, "Freed after init:");
	json_array_foreach(json_object_get(view->top, "sections"), i, row) {
		if (g_str_has_prefix(text(row, "fate"), "freed") && number(row, "size")) {
			say(view, "%s%s (%lld bytes)", separator, text(row, "name"),
			    number(row, "size"));
			separator = ", ";
		}
	}
	say(view, *separator == ',' ? "\n" : " nothing\n");
}

static void print_sections(const struct inspection_view *view)
{
	json_t *rows, *row;
	size_t i;
	int name;

	if (!view->chosen) {
		print_freed(view);
		return;
	}
	rows = begin(view, "sections", "Sections", "bytes, flags, fate");
	name = width(rows, "name");
	json_array_foreach(rows, i, row)
		say(view, "  %-*s  %8lld  %-3s  %s\n", name, text(row, "name"), number(row, "size"),
		    text(row, "flags"), text(row, "fate"));
}

static void print_signature(const struct inspection_view *view)
{
	json_t *signature = json_object_get(view->top, "signature");

	terminal_print(view->stream, STYLE_BOLD, "Signature:");
	if (json_is_null(signature))
		say(view, " none\n");
	else if (!*text(signature, "format"))
		say(view, " damaged, or not PKCS#7\n");
	else
		say(view, " %s with %s, by \"%s\", key %s\n", text(signature, "format"),
		    text(signature, "hash"), text(signature, "signer"), text(signature, "key"));
}

static void print_initcalls(const struct inspection_view *view)
{
	json_t *rows = json_object_get(view->top, "initcalls"), *row;
	int function = width(rows, "function");
	const char *level = "";
	size_t i;

	terminal_print(view->stream, STYLE_BOLD, "Initcalls:");
	if (json_is_null(rows))
		say(view, " not known without a vmlinux that has its symbols\n");
	else
		say(view, " %zu, in call order; each entry is %s\n", json_array_size(rows),
		    g_str_equal(text(json_array_get(rows, 0), "form"), "pointer") ?
			    "a plain pointer" :
			    "a 32-bit distance");
	json_array_foreach(rows, i, row) {
		const char *stub = text_or(row, "stub", NULL);

		if (!g_str_equal(level, text(row, "level"))) {
			level = text(row, "level");
			say(view, "  level %s (%s%s)\n", level, text(row, "level_name"),
			    g_str_equal(level, "6") ? ", where module_init puts it" : "");
		}
		say(view, "    %-*s  %s%s%s\n", function,
		    text_or(row, "function", text(row, "target")), text_or(row, "module", "-"),
		    stub ? ", through " : "", stub ?: "");
	}
}

static void print_builtin(const struct inspection_view *view)
{
	json_t *rows = json_object_get(view->top, "builtin"), *row, *tag;
	int name = width(rows, "name");
	size_t i, j;

	terminal_print(view->stream, STYLE_BOLD, "Built-in modules:");
	say(view, json_is_null(rows) ? " not known without modules.builtin beside it\n" : "\n");
	json_array_foreach(rows, i, row) {
		if (!view->chosen && !*text(row, "file"))
			continue;
		say(view, "  %-*s  %s\n", name, text(row, "name"),
		    text_or(row, "file", "(has tags, but cannot be built as a module)"));
		json_array_foreach(view->chosen ? json_object_get(row, "modinfo") : NULL, j, tag)
			say(view, "    %s=%s\n", text(tag, "key"), text(tag, "value"));
	}
}

static void (*const printers[PART_COUNT])(const struct inspection_view *view) = {
	[PART_MODINFO] = print_modinfo,	    [PART_ENTRY] = print_entry,
	[PART_DEVICES] = print_devices,	    [PART_EXPORTS] = print_exports,
	[PART_IMPORTS] = print_imports,	    [PART_PARAMS] = print_params,
	[PART_SECTIONS] = print_sections,   [PART_SIGNATURE] = print_signature,
	[PART_INITCALLS] = print_initcalls, [PART_BUILTIN] = print_builtin,
};

static void print_title(const struct inspection_view *view)
{
	json_t *elf = json_object_get(view->top, "elf");

	terminal_print(view->stream, STYLE_BOLD, "%s", text(view->top, "name"));
	say(view, ": a module for %s, %lld-bit, %s-endian", text(elf, "machine"),
	    number(elf, "bits"), text(elf, "byte_order"));
	if (*text(view->top, "compression"))
		say(view, ", compressed with %s", text(view->top, "compression"));
	if (number(elf, "cfi_checks"))
		say(view, ", with %lld indirect calls checked by CFI", number(elf, "cfi_checks"));
	say(view, "\n");
}

void cli_inspection_print(FILE *stream, json_t *inspection, unsigned int chosen)
{
	const struct inspection_view view = { .stream = stream,
					      .top = inspection,
					      .chosen = chosen };
	bool is_module = g_str_equal(text(inspection, "kind"), "module");
	int end = is_module ? PART_INITCALLS : PART_COUNT;

	if (is_module && !chosen)
		print_title(&view);
	for (int part = is_module ? 0 : PART_INITCALLS; part < end; part++)
		if (!chosen || chosen & 1U << part)
			printers[part](&view);
}
