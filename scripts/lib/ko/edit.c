// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/edit.h"

#include "scripts/lib/ko/elf.h"

#define FILE_ALIGNMENT 8

struct ko_edit_private {
	char *path;
	char *missing; /* the first section or symbol that an edit did not find */
	size_t name_offset;
	struct ko_edit_section dummy_section;
	Elf64_Sym dummy_symbol;
	Elf64_Rela dummy_relocation;
};

void ko_edit_note_missing(struct ko_edit *edit, const char *kind, const char *name)
{
	if (!edit->private->missing)
		edit->private->missing = g_strdup_printf("%s %s", kind, name);
}

static void free_section(void *data)
{
	struct ko_edit_section *section = data;

	g_byte_array_unref(section->data);
	g_free(section);
}

static struct ko_edit_section *append_section(struct ko_edit *edit, const Elf64_Shdr *header,
					      const guint8 *data, size_t size)
{
	struct ko_edit_section *section = g_new(struct ko_edit_section, 1);

	section->index = edit->sections->len;
	section->header = *header;
	section->data = g_byte_array_append(g_byte_array_new(), data, size);
	g_ptr_array_add(edit->sections, section);
	return section;
}

struct ko_edit *ko_edit_new(const struct ko *ko, GError **error)
{
	const bool host_is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
	const struct ko_section *section;
	struct ko_edit *edit;

	if (!ko_check_module(ko, error))
		return NULL;
	if (!ko->is_64 || ko->big_endian != host_is_big_endian) {
		fail(error, STATUS_USAGE,
		     "%s cannot be edited: it is not a 64-bit file in this machine's byte order",
		     ko->path);
		return NULL;
	}
	edit = g_new0(struct ko_edit, 1);
	memcpy(&edit->header, ko->data, sizeof(edit->header));
	edit->sections = g_ptr_array_new_with_free_func(free_section);
	ko_for_each(section, ko->sections)
		append_section(edit, &section->header, section->data, section->size);
	edit->private = g_new0(struct ko_edit_private, 1);
	edit->private->path = g_strdup(ko->path);
	edit->private->name_offset = ko_name_offset(ko);
	edit->private->dummy_section.data = g_byte_array_new();
	return edit;
}

void ko_edit_free(struct ko_edit *edit)
{
	if (!edit)
		return;
	g_byte_array_unref(edit->private->dummy_section.data);
	g_free(edit->private->missing);
	g_free(edit->private->path);
	g_free(edit->private);
	g_ptr_array_unref(edit->sections);
	g_free(edit);
}

static size_t append_aligned(GByteArray *file, const void *data, size_t size)
{
	static const guint8 zeros[FILE_ALIGNMENT];
	size_t offset;

	g_byte_array_append(file, zeros, -file->len % FILE_ALIGNMENT);
	offset = file->len;
	g_byte_array_append(file, data, size);
	return offset;
}

GByteArray *ko_edit_write(struct ko_edit *edit, GError **error)
{
	GByteArray *file;

	if (edit->private->missing) {
		fail(error, STATUS_UNTESTABLE, "%s has no %s to edit", edit->private->path,
		     edit->private->missing);
		return NULL;
	}
	file = g_byte_array_set_size(g_byte_array_new(), sizeof(edit->header));
	for (unsigned int i = 1; i < edit->sections->len; i++) {
		struct ko_edit_section *section = edit->sections->pdata[i];
		Elf64_Shdr *header = &section->header;

		header->sh_offset = append_aligned(file, section->data->data, section->data->len);
		if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL)
			header->sh_size = section->data->len;
	}
	edit->header.e_shoff = append_aligned(file, NULL, 0);
	edit->header.e_shnum = edit->sections->len;
	for (unsigned int i = 0; i < edit->sections->len; i++) {
		const struct ko_edit_section *section = edit->sections->pdata[i];

		append_aligned(file, &section->header, sizeof(section->header));
	}
	memcpy(file->data, &edit->header, sizeof(edit->header));
	return file;
}

/* Returns the content of the string table in section @index. */
static GByteArray *strings_at(const struct ko_edit *edit, unsigned int index)
{
	const struct ko_edit_section *table = &edit->private->dummy_section;

	if (index < edit->sections->len)
		table = edit->sections->pdata[index];
	return table->data;
}

/* An earlier edit may have damaged the table. */
static const char *string_at(const GByteArray *table, size_t offset)
{
	const struct ko_section view = { .data = table->data, .size = table->len };

	return ko_string(&view, offset) ?: "";
}

static size_t add_string(GByteArray *table, const char *text)
{
	size_t offset = table->len;

	g_byte_array_append(table, (const guint8 *)text, strlen(text) + 1);
	return offset;
}

static const char *section_name(const struct ko_edit *edit, const struct ko_edit_section *section)
{
	return string_at(strings_at(edit, edit->header.e_shstrndx), section->header.sh_name);
}

static struct ko_edit_section *find_section(const struct ko_edit *edit, const char *name)
{
	for (unsigned int i = 1; i < edit->sections->len; i++)
		if (g_str_equal(section_name(edit, edit->sections->pdata[i]), name))
			return edit->sections->pdata[i];
	return NULL;
}

bool ko_edit_has_section(const struct ko_edit *edit, const char *name)
{
	return find_section(edit, name);
}

struct ko_edit_section *ko_edit_section(struct ko_edit *edit, const char *name)
{
	struct ko_edit_section *section = find_section(edit, name);

	if (!section)
		ko_edit_note_missing(edit, "section", name);
	return section ?: &edit->private->dummy_section;
}

struct ko_edit_section *ko_edit_add_section(struct ko_edit *edit, const char *name,
					    unsigned int type, guint64 flags)
{
	const Elf64_Shdr header = {
		.sh_name = add_string(strings_at(edit, edit->header.e_shstrndx), name),
		.sh_type = type,
		.sh_flags = flags,
		.sh_addralign = FILE_ALIGNMENT,
	};

	return append_section(edit, &header, NULL, 0);
}

void ko_edit_copy_section(struct ko_edit *edit, const char *name)
{
	const struct ko_edit_section *original = ko_edit_section(edit, name);

	append_section(edit, &original->header, original->data->data, original->data->len);
}

void ko_edit_rename_section(struct ko_edit *edit, const char *name, const char *new_name)
{
	struct ko_edit_section *section = ko_edit_section(edit, name);

	section->header.sh_name = add_string(strings_at(edit, edit->header.e_shstrndx), new_name);
}

void ko_edit_strip_debug(struct ko_edit *edit)
{
	for (unsigned int i = 1; i < edit->sections->len; i++) {
		struct ko_edit_section *section = edit->sections->pdata[i];
		const char *name = section_name(edit, section);

		if (g_str_has_prefix(name, ".rela."))
			name += strlen(".rela");
		if (g_str_has_prefix(name, ".debug_") || g_str_has_prefix(name, ".BTF"))
			g_byte_array_set_size(section->data, 0);
	}
}

static GByteArray *symbol_names(struct ko_edit *edit)
{
	return strings_at(edit, ko_edit_section(edit, ".symtab")->header.sh_link);
}

unsigned int ko_edit_symbol_index(struct ko_edit *edit, const char *name)
{
	const GByteArray *table = ko_edit_section(edit, ".symtab")->data;
	const Elf64_Sym *symbols = (const void *)table->data;
	const GByteArray *names = symbol_names(edit);

	for (unsigned int i = 1; i < table->len / sizeof(*symbols); i++)
		if (g_str_equal(string_at(names, symbols[i].st_name), name))
			return i;
	ko_edit_note_missing(edit, "symbol", name);
	return 0;
}

Elf64_Sym *ko_edit_symbol(struct ko_edit *edit, const char *name)
{
	Elf64_Sym *symbols = (void *)ko_edit_section(edit, ".symtab")->data->data;
	unsigned int index = ko_edit_symbol_index(edit, name);

	return index ? &symbols[index] : &edit->private->dummy_symbol;
}

Elf64_Sym *ko_edit_add_symbol(struct ko_edit *edit, const char *name)
{
	GByteArray *table = ko_edit_section(edit, ".symtab")->data;
	const Elf64_Sym symbol = {
		.st_name = add_string(symbol_names(edit), name),
		.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
	};

	g_byte_array_append(table, (const guint8 *)&symbol, sizeof(symbol));
	return (void *)(table->data + table->len - sizeof(symbol));
}

void ko_edit_set_symbol_name(struct ko_edit *edit, const char *name, const char *new_name)
{
	Elf64_Sym *symbol = ko_edit_symbol(edit, name);

	symbol->st_name = add_string(symbol_names(edit), new_name);
}

static struct ko_edit_section *find_relocations(struct ko_edit *edit, const char *name)
{
	unsigned int target = ko_edit_section(edit, name)->index;

	for (unsigned int i = 1; i < edit->sections->len; i++) {
		struct ko_edit_section *table = edit->sections->pdata[i];

		if (table->header.sh_type == SHT_RELA && table->header.sh_info == target)
			return table;
	}
	return NULL;
}

Elf64_Rela *ko_edit_relocations(struct ko_edit *edit, const char *name, size_t *count)
{
	const struct ko_edit_section *table = find_relocations(edit, name);

	*count = table ? table->data->len / sizeof(Elf64_Rela) : 0;
	if (*count)
		return (void *)table->data->data;
	ko_edit_note_missing(edit, "relocations in", name);
	return &edit->private->dummy_relocation;
}

void ko_edit_add_relocation(struct ko_edit *edit, const char *name, const Elf64_Rela *relocation)
{
	struct ko_edit_section *table = find_relocations(edit, name);

	if (!table) {
		g_autofree char *table_name = g_strconcat(".rela", name, NULL);

		table = ko_edit_add_section(edit, table_name, SHT_RELA, SHF_INFO_LINK);
		table->header.sh_link = ko_edit_section(edit, ".symtab")->index;
		table->header.sh_info = ko_edit_section(edit, name)->index;
		table->header.sh_entsize = sizeof(*relocation);
	}
	g_byte_array_append(table->data, (const guint8 *)relocation, sizeof(*relocation));
}

void ko_edit_add_tag(struct ko_edit *edit, const char *key, const char *value)
{
	g_autofree char *tag = g_strconcat(key, "=", value, NULL);

	add_string(ko_edit_section(edit, ".modinfo")->data, tag);
}

void ko_edit_set_tag(struct ko_edit *edit, const char *key, const char *value)
{
	GByteArray *tags = ko_edit_section(edit, ".modinfo")->data;
	g_autofree char *prefix = g_strconcat(key, "=", NULL);
	size_t offset = 0;

	while (offset < tags->len) {
		const char *tag = string_at(tags, offset);

		if (g_str_has_prefix(tag, prefix))
			g_byte_array_remove_range(tags, offset, strlen(tag) + 1);
		else
			offset += strlen(tag) + 1;
	}
	if (value)
		ko_edit_add_tag(edit, key, value);
}

void ko_edit_set_embedded_name(struct ko_edit *edit, const char *name)
{
	GByteArray *module = ko_edit_section(edit, KO_THIS_MODULE)->data;
	size_t offset = edit->private->name_offset;

	if (!elf_fits(offset, KO_MODULE_NAME_SIZE, module->len)) {
		ko_edit_note_missing(edit, "name in", KO_THIS_MODULE);
		return;
	}
	memset(module->data + offset, 0, KO_MODULE_NAME_SIZE);
	g_strlcpy((char *)module->data + offset, name, KO_MODULE_NAME_SIZE);
}

void ko_edit_rename(struct ko_edit *edit, const char *name)
{
	ko_edit_set_embedded_name(edit, name);
	ko_edit_set_tag(edit, "name", name);
}
