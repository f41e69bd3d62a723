// SPDX-License-Identifier: GPL-2.0
/* Reads the export tables as the loader does. It avoids their labels, which strip may remove. */
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/linked.h"

/* A bit in a byte of __kflagstab. */
#define KSYM_FLAG_GPL_ONLY (1 << 0)

/*
 * An entry has three fields: the symbol's value, its name and its namespace. They are 32-bit
 * relative pointers on some architectures, and plain pointers on the others.
 */
#define ENTRY_FIELDS 3

struct export_table {
	const struct ko *ko;
	const struct ko_section *section;
	GArray *relocations; /* for a module; NULL for a vmlinux */
	struct ko_linked linked; /* for a vmlinux */
};

/* Returns the string that the pointer at @offset in the table leads to, or NULL. */
static const char *string_at(const struct export_table *table, guint64 offset, bool relative)
{
	guint64 address = table->section->header.sh_addr + offset;
	struct ko_target target;

	if (!table->relocations)
		return ko_linked_string(&table->linked,
					ko_linked_pointer(&table->linked, address, relative));
	target = ko_follow(table->ko, table->section, table->relocations, offset);
	return ko_string(target.section, target.offset);
}

/* With relative pointers, the name of the first entry is at offset 4. */
static bool is_relative(const struct export_table *table)
{
	if (table->relocations)
		return ko_follow(table->ko, table->section, table->relocations, 4).symbol;
	return string_at(table, 4, true);
}

static void read_table(const struct ko *ko, bool gpl, GArray *exports)
{
	const struct ko_section *section =
		ko_allocated_section(ko, gpl ? "__ksymtab_gpl" : "__ksymtab");
	const struct ko_section *crcs =
		ko_allocated_section(ko, gpl ? "__kcrctab_gpl" : "__kcrctab");
	const struct ko_section *flags = ko_allocated_section(ko, KO_EXPORT_FLAGS);
	struct export_table table = { .ko = ko, .section = section };
	bool relative;
	size_t width;

	if (!section)
		return;
	if (ko->header.e_type == ET_REL)
		table.relocations = ko_relocations_of(ko, section);
	else
		ko_linked_init(&table.linked, ko);
	relative = is_relative(&table);
	width = relative ? sizeof(gint32) : ko_pointer_size(ko);
	for (size_t i = 0; i < section->size / (ENTRY_FIELDS * width); i++) {
		const guint8 *crc = elf_entry(crcs, i, sizeof(guint32));
		const guint8 *flag = elf_entry(flags, i, sizeof(guint8));
		size_t entry = i * ENTRY_FIELDS * width;
		const struct ko_export export = {
			.name = string_at(&table, entry + width, relative) ?: "",
			.namespace = string_at(&table, entry + 2 * width, relative) ?: "",
			.gpl_only = gpl || (flag && *flag & KSYM_FLAG_GPL_ONLY),
			.in_gpl_table = gpl,
			.has_crc = crc,
			.crc = crc ? ko_integer(ko, crc, sizeof(guint32)) : 0,
		};

		g_array_append_val(exports, export);
	}
	g_clear_pointer(&table.relocations, g_array_unref);
	ko_linked_clear(&table.linked);
}

GArray *ko_read_exports(const struct ko *ko)
{
	GArray *exports = g_array_new(FALSE, FALSE, sizeof(struct ko_export));

	read_table(ko, false, exports);
	read_table(ko, true, exports);
	return exports;
}
