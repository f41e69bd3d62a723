// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/elf.h"

struct ko_relocation ko_relocation(const struct ko *ko, const struct ko_section *table, size_t i)
{
	const guint8 *raw = table->data + i * elf_relocation_size(ko, table);
	guint64 info = elf_get(ko, raw, ELF_FIELD(Rel, r_info));
	struct ko_relocation relocation = {
		.offset = elf_get(ko, raw, ELF_FIELD(Rel, r_offset)),
		.type = ko->is_64 ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info),
		.symbol = ko->is_64 ? ELF64_R_SYM(info) : ELF32_R_SYM(info),
		.has_addend = table->header.sh_type == SHT_RELA,
	};

	if (relocation.has_addend) {
		guint64 addend = elf_get(ko, raw, ELF_FIELD(Rela, r_addend));

		relocation.addend = ko->is_64 ? (gint64)addend : (gint32)addend;
	}
	return relocation;
}

static int compare_offsets(const void *a, const void *b)
{
	const struct ko_relocation *left = a, *right = b;

	return (left->offset > right->offset) - (left->offset < right->offset);
}

GArray *ko_relocations_of(const struct ko *ko, const struct ko_section *section)
{
	GArray *relocations = g_array_new(FALSE, FALSE, sizeof(struct ko_relocation));
	const struct ko_section *table;

	ko_for_each(table, ko->sections) {
		if (table->header.sh_info != section->index)
			continue;
		for (size_t i = 0; i < ko_relocation_count(ko, table); i++) {
			struct ko_relocation relocation = ko_relocation(ko, table, i);

			g_array_append_val(relocations, relocation);
		}
	}
	g_array_sort(relocations, compare_offsets);
	return relocations;
}

const struct ko_relocation *ko_relocation_at(const GArray *relocations, guint64 offset)
{
	const struct ko_relocation wanted = { .offset = offset }, *found;
	unsigned int index;

	if (!g_array_binary_search((GArray *)relocations, &wanted, compare_offsets, &index))
		return NULL;
	/* Some architectures compute an offset with two relocations. The first names the target. */
	found = &g_array_index(relocations, struct ko_relocation, index);
	return index && found[-1].offset == offset ? found - 1 : found;
}

struct ko_target ko_follow(const struct ko *ko, const struct ko_section *section,
			   const GArray *relocations, guint64 offset)
{
	const struct ko_relocation *found = ko_relocation_at(relocations, offset);
	struct ko_target target = {};

	if (!found || found->symbol >= ko->symbols->len)
		return target;

	target.symbol = &g_array_index(ko->symbols, struct ko_symbol, found->symbol);
	target.section = ko_section_at(ko, target.symbol->section);
	/* This sum may wrap, as in the loader. The caller checks the bounds of the offset. */
	target.offset = target.symbol->value + found->addend;
	/* Only 32-bit architectures store the addend in the patched bytes. */
	if (!found->has_addend && elf_fits(offset, 4, section->size))
		target.offset += (gint32)ko_integer(ko, section->data + offset, 4);
	return target;
}

const char *ko_target_name(const struct ko *ko, struct ko_target target)
{
	const struct ko_symbol *symbol = NULL;

	if (target.section)
		symbol = ko_symbol_at(ko, target.section->index, target.offset);
	if (!symbol)
		symbol = target.symbol;
	return symbol && *symbol->name ? symbol->name : NULL;
}
