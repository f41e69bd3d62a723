// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/elf.h"

/* This is 8 times the kernel's limit. Without a limit, overlapping names take quadratic time. */
#define NAME_LIMIT 4096

const char *ko_string(const struct ko_section *section, guint64 offset)
{
	if (!section || offset >= section->size ||
	    !memchr(section->data + offset, 0, MIN(section->size - offset, NAME_LIMIT)))
		return NULL;
	return (const char *)section->data + offset;
}

/* Keeps only the first fault, because later faults are often its consequences. */
static bool damaged(struct ko *ko, const char *why)
{
	if (!ko->damage)
		ko->damage = g_strdup(why);
	return false;
}

/* A 64-bit little-endian kernel ignores the class and the byte order in e_ident. */
static bool has_native_header(const struct ko *ko)
{
	Elf64_Ehdr header;

	if (ko->size < sizeof(header))
		return false;
	memcpy(&header, ko->data, sizeof(header));
	return GUINT16_FROM_LE(header.e_ehsize) == sizeof(Elf64_Ehdr) &&
	       GUINT16_FROM_LE(header.e_shentsize) == sizeof(Elf64_Shdr);
}

static bool read_header(struct ko *ko)
{
	const guint8 *raw = ko->data;

	if (!ko->size)
		return damaged(ko, "it is empty");
	if (ko->size < EI_NIDENT || memcmp(raw, ELFMAG, SELFMAG) != 0)
		return damaged(ko, "it is not an ELF file");
	ko->is_64 = raw[EI_CLASS] != ELFCLASS32;
	ko->big_endian = raw[EI_DATA] == ELFDATA2MSB;
	if (has_native_header(ko)) {
		ko->is_64 = true;
		ko->big_endian = false;
	}
	if (ko->size < ELF_SIZE(ko, Ehdr))
		return damaged(ko, "it ends within the ELF header");

	memcpy(ko->header.e_ident, raw, EI_NIDENT);
	ko->header.e_type = elf_get(ko, raw, ELF_FIELD(Ehdr, e_type));
	ko->header.e_machine = elf_get(ko, raw, ELF_FIELD(Ehdr, e_machine));
	ko->header.e_flags = elf_get(ko, raw, ELF_FIELD(Ehdr, e_flags));
	ko->header.e_shoff = elf_get(ko, raw, ELF_FIELD(Ehdr, e_shoff));
	ko->header.e_shentsize = elf_get(ko, raw, ELF_FIELD(Ehdr, e_shentsize));
	ko->header.e_shnum = elf_get(ko, raw, ELF_FIELD(Ehdr, e_shnum));
	ko->header.e_shstrndx = elf_get(ko, raw, ELF_FIELD(Ehdr, e_shstrndx));
	ko->is_elf = true;
	return true;
}

static void read_section(struct ko *ko, unsigned int index)
{
	const guint8 *raw = ko->data + ko->header.e_shoff + index * ELF_SIZE(ko, Shdr);
	const Elf64_Shdr header = {
		.sh_name = elf_get(ko, raw, ELF_FIELD(Shdr, sh_name)),
		.sh_type = elf_get(ko, raw, ELF_FIELD(Shdr, sh_type)),
		.sh_flags = elf_get(ko, raw, ELF_FIELD(Shdr, sh_flags)),
		.sh_addr = elf_get(ko, raw, ELF_FIELD(Shdr, sh_addr)),
		.sh_offset = elf_get(ko, raw, ELF_FIELD(Shdr, sh_offset)),
		.sh_size = elf_get(ko, raw, ELF_FIELD(Shdr, sh_size)),
		.sh_link = elf_get(ko, raw, ELF_FIELD(Shdr, sh_link)),
		.sh_info = elf_get(ko, raw, ELF_FIELD(Shdr, sh_info)),
		.sh_addralign = elf_get(ko, raw, ELF_FIELD(Shdr, sh_addralign)),
		.sh_entsize = elf_get(ko, raw, ELF_FIELD(Shdr, sh_entsize)),
	};
	struct ko_section section = { .index = index, .name = "", .header = header };

	if (header.sh_type != SHT_NULL && header.sh_type != SHT_NOBITS) {
		if (elf_fits(header.sh_offset, header.sh_size, ko->size)) {
			section.data = ko->data + header.sh_offset;
			section.size = header.sh_size;
		} else {
			damaged(ko, "a section lies beyond the end of the file");
		}
	}
	g_array_append_val(ko->sections, section);
}

static void name_sections(struct ko *ko)
{
	const struct ko_section *names = ko_section_at(ko, ko->header.e_shstrndx);

	for (unsigned int i = 1; i < ko->sections->len; i++) {
		struct ko_section *section = &g_array_index(ko->sections, struct ko_section, i);
		const char *name = ko_string(names, section->header.sh_name);

		if (name)
			section->name = name;
		else
			damaged(ko, "a section's name cannot be read");
	}
}

/* With overlapping tables, a small file could take hours to read. */
static void drop_overlapping_relocations(struct ko *ko)
{
	size_t total = 0;

	for (unsigned int i = 1; i < ko->sections->len; i++) {
		struct ko_section *section = &g_array_index(ko->sections, struct ko_section, i);

		if (!ko_relocation_count(ko, section))
			continue;
		if (ckd_add(&total, total, section->size) || total / 2 > ko->size) {
			damaged(ko, "its relocation tables overlap");
			section->size = 0;
		}
	}
}

static bool read_sections(struct ko *ko)
{
	const Elf64_Ehdr *header = &ko->header;
	guint64 size;

	if (header->e_shentsize != ELF_SIZE(ko, Shdr))
		return damaged(ko, "its section headers have the wrong size");
	if (ckd_mul(&size, header->e_shnum, header->e_shentsize) ||
	    !elf_fits(header->e_shoff, size, ko->size))
		return damaged(ko, "it is cut short: the section table lies beyond its end");
	for (unsigned int i = 0; i < header->e_shnum; i++)
		read_section(ko, i);
	name_sections(ko);
	drop_overlapping_relocations(ko);
	return true;
}

static void read_symbols(struct ko *ko)
{
	const struct ko_section *table = ko_section_of_type(ko, SHT_SYMTAB);
	const struct ko_section *names = table ? ko_section_at(ko, table->header.sh_link) : NULL;

	g_array_set_size(ko->symbols, table ? table->size / ELF_SIZE(ko, Sym) : 0);
	for (unsigned int i = 0; i < ko->symbols->len; i++) {
		const guint8 *raw = table->data + i * ELF_SIZE(ko, Sym);
		const char *name = ko_string(names, elf_get(ko, raw, ELF_FIELD(Sym, st_name)));
		unsigned int info = elf_get(ko, raw, ELF_FIELD(Sym, st_info));

		if (!name)
			damaged(ko, "a symbol's name cannot be read");
		g_array_index(ko->symbols, struct ko_symbol, i) = (struct ko_symbol){
			.name = name ?: "",
			.value = elf_get(ko, raw, ELF_FIELD(Sym, st_value)),
			.size = elf_get(ko, raw, ELF_FIELD(Sym, st_size)),
			.section = elf_get(ko, raw, ELF_FIELD(Sym, st_shndx)),
			.bind = ELF64_ST_BIND(info),
			.type = ELF64_ST_TYPE(info),
		};
	}
}

void ko_elf_read(struct ko *ko)
{
	if (!read_header(ko))
		return;
	if (read_sections(ko))
		read_symbols(ko);
}

const struct ko_section *ko_section_at(const struct ko *ko, unsigned int index)
{
	if (index == SHN_UNDEF || index >= ko->sections->len)
		return NULL;
	return &g_array_index(ko->sections, struct ko_section, index);
}

const struct ko_section *ko_section(const struct ko *ko, const char *name)
{
	const struct ko_section *section;

	ko_for_each(section, ko->sections)
		if (g_str_equal(section->name, name))
			return section;
	return NULL;
}

const struct ko_section *ko_allocated_section(const struct ko *ko, const char *name)
{
	const struct ko_section *section;

	ko_for_each(section, ko->sections)
		if (section->header.sh_flags & SHF_ALLOC && g_str_equal(section->name, name))
			return section;
	return NULL;
}

bool ko_section_is_kept(const struct ko_section *section)
{
	static const char *const dropped[] = { ".modinfo", "__versions", KO_EXTENDED_CRCS,
					       KO_EXTENDED_NAMES, NULL };

	return section->header.sh_flags & SHF_ALLOC && !g_strv_contains(dropped, section->name);
}

size_t ko_relocation_count(const struct ko *ko, const struct ko_section *table)
{
	if (table->header.sh_type != SHT_RELA && table->header.sh_type != SHT_REL)
		return 0;
	return table->size / elf_relocation_size(ko, table);
}

const struct ko_section *ko_section_of_type(const struct ko *ko, unsigned int type)
{
	const struct ko_section *section;

	ko_for_each(section, ko->sections)
		if (section->index && section->header.sh_type == type)
			return section;
	return NULL;
}

const struct ko_symbol *ko_symbol(const struct ko *ko, const char *name)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, ko->symbols)
		if (g_str_equal(symbol->name, name))
			return symbol;
	return NULL;
}

static bool is_alias(const char *name)
{
	return g_str_equal(name, "init_module") || g_str_equal(name, "cleanup_module") ||
	       g_str_has_prefix(name, "__mod_");
}

const struct ko_symbol *ko_symbol_at(const struct ko *ko, unsigned int section, guint64 value)
{
	const struct ko_symbol *symbol, *alias = NULL;

	ko_for_each(symbol, ko->symbols) {
		if (symbol->section != section || value - symbol->value >= MAX(symbol->size, 1) ||
		    (symbol->type != STT_FUNC && symbol->type != STT_OBJECT))
			continue;
		if (!is_alias(symbol->name))
			return symbol;
		alias = symbol;
	}
	return alias;
}
