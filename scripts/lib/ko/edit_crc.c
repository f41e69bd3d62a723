// SPDX-License-Identifier: GPL-2.0
/* Edits the CRCs of a module's imports, in __versions and in the extended tables. */

#include "scripts/lib/ko/edit.h"
#include "scripts/lib/ko/elf.h"

#define BASIC_TABLE "__versions"

struct basic_entry {
	guint64 crc;
	char name[KO_VERSION_SIZE - sizeof(guint64)];
};

/* In the extended tables, the Nth CRC belongs to the Nth name. */
struct extended_entry {
	GByteArray *crcs;
	GByteArray *names;
	size_t crc_offset;
	size_t name_offset;
	bool exists; /* if false, the offsets are where a new entry would be appended */
};

static struct basic_entry *find_basic(struct ko_edit *edit, const char *symbol)
{
	const GByteArray *table;
	struct basic_entry *entries;

	if (!ko_edit_has_section(edit, BASIC_TABLE))
		return NULL;
	table = ko_edit_section(edit, BASIC_TABLE)->data;
	entries = (void *)table->data;
	for (size_t i = 0; i < table->len / sizeof(*entries); i++)
		if (!strncmp(entries[i].name, symbol, sizeof(entries[i].name)))
			return &entries[i];
	return NULL;
}

static bool fits_basic(const char *symbol)
{
	return strlen(symbol) < sizeof((struct basic_entry){}.name);
}

static void set_basic(struct ko_edit *edit, const char *symbol, guint64 crc)
{
	struct basic_entry *entry = find_basic(edit, symbol);
	struct basic_entry added = { .crc = crc };

	if (entry) {
		entry->crc = crc;
		return;
	}
	g_strlcpy(added.name, symbol, sizeof(added.name));
	g_byte_array_append(ko_edit_section(edit, BASIC_TABLE)->data, (const guint8 *)&added,
			    sizeof(added));
}

static void remove_basic(struct ko_edit *edit, const struct basic_entry *entry)
{
	GByteArray *table = ko_edit_section(edit, BASIC_TABLE)->data;

	g_byte_array_remove_range(table, (const guint8 *)entry - table->data, sizeof(*entry));
}

static bool has_extended(const struct ko_edit *edit)
{
	return ko_edit_has_section(edit, KO_EXTENDED_CRCS) &&
	       ko_edit_has_section(edit, KO_EXTENDED_NAMES);
}

static struct extended_entry find_extended(struct ko_edit *edit, const char *symbol)
{
	struct extended_entry entry = {};
	struct ko_section names;

	if (!has_extended(edit))
		return entry;
	entry.crcs = ko_edit_section(edit, KO_EXTENDED_CRCS)->data;
	entry.names = ko_edit_section(edit, KO_EXTENDED_NAMES)->data;
	names = (struct ko_section){ .data = entry.names->data, .size = entry.names->len };

	while (entry.crc_offset + sizeof(guint32) <= entry.crcs->len) {
		const char *name = ko_string(&names, entry.name_offset);

		entry.exists = !g_strcmp0(name, symbol);
		if (entry.exists || !name)
			break;
		entry.crc_offset += sizeof(guint32);
		entry.name_offset += strlen(name) + 1;
	}
	return entry;
}

static void insert_bytes(GByteArray *table, size_t offset, const void *data, size_t size)
{
	size_t tail = table->len - offset;

	g_byte_array_set_size(table, table->len + size);
	memmove(table->data + offset + size, table->data + offset, tail);
	memcpy(table->data + offset, data, size);
}

void ko_edit_set_extended_crc(struct ko_edit *edit, const char *symbol, guint32 crc)
{
	struct extended_entry entry;

	if (!has_extended(edit)) {
		ko_edit_add_section(edit, KO_EXTENDED_CRCS, SHT_PROGBITS, SHF_ALLOC);
		ko_edit_add_section(edit, KO_EXTENDED_NAMES, SHT_PROGBITS, SHF_ALLOC);
	}
	entry = find_extended(edit, symbol);
	if (entry.exists) {
		memcpy(entry.crcs->data + entry.crc_offset, &crc, sizeof(crc));
	} else {
		insert_bytes(entry.crcs, entry.crc_offset, &crc, sizeof(crc));
		insert_bytes(entry.names, entry.name_offset, symbol, strlen(symbol) + 1);
	}
}

/* Like modpost, this puts a name that is too long for __versions only in the extended tables. */
void ko_edit_set_crc(struct ko_edit *edit, const char *symbol, guint64 crc)
{
	bool basic = ko_edit_has_section(edit, BASIC_TABLE) && fits_basic(symbol);
	bool extended = has_extended(edit);

	if (basic)
		set_basic(edit, symbol, crc);
	if (extended)
		ko_edit_set_extended_crc(edit, symbol, crc);
	if (!basic && !extended)
		ko_edit_note_missing(edit, "table for the CRC of", symbol);
}

void ko_edit_rename_symbol(struct ko_edit *edit, const char *symbol, const char *new_name)
{
	struct extended_entry extended = find_extended(edit, symbol);
	struct basic_entry *basic = find_basic(edit, symbol);

	ko_edit_set_symbol_name(edit, symbol, new_name);
	if (basic && fits_basic(new_name))
		g_strlcpy(basic->name, new_name, sizeof(basic->name));
	else if (basic)
		remove_basic(edit, basic);

	if (extended.exists) {
		g_byte_array_remove_range(extended.names, extended.name_offset, strlen(symbol));
		insert_bytes(extended.names, extended.name_offset, new_name, strlen(new_name));
	}
}

void ko_edit_remove_crc(struct ko_edit *edit, const char *symbol)
{
	struct extended_entry extended = find_extended(edit, symbol);
	const struct basic_entry *basic = find_basic(edit, symbol);

	if (basic)
		remove_basic(edit, basic);
	if (extended.exists) {
		g_byte_array_remove_range(extended.crcs, extended.crc_offset, sizeof(guint32));
		g_byte_array_remove_range(extended.names, extended.name_offset, strlen(symbol) + 1);
	}
	if (!basic && !extended.exists)
		ko_edit_note_missing(edit, "CRC of", symbol);
}
