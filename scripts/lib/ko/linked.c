// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/linked.h"

#include "scripts/lib/ko/elf.h"

void ko_linked_init(struct ko_linked *linked, const struct ko *ko)
{
	/* Dynamic relocations belong to no section, which ELF writes as index 0. */
	static const struct ko_section none;

	linked->ko = ko;
	linked->relocations = ko_relocations_of(ko, &none);
}

void ko_linked_clear(struct ko_linked *linked)
{
	g_clear_pointer(&linked->relocations, g_array_unref);
}

static const struct ko_section *section_holding(const struct ko *ko, guint64 address, size_t size)
{
	const struct ko_section *section;

	ko_for_each(section, ko->sections) {
		guint64 offset;

		if (section->header.sh_flags & SHF_ALLOC && section->data &&
		    !ckd_sub(&offset, address, section->header.sh_addr) &&
		    elf_fits(offset, size, section->size))
			return section;
	}
	return NULL;
}

const guint8 *ko_linked_bytes(const struct ko_linked *linked, guint64 address, size_t size)
{
	const struct ko_section *section = section_holding(linked->ko, address, size);

	return section ? section->data + (address - section->header.sh_addr) : NULL;
}

const char *ko_linked_string(const struct ko_linked *linked, guint64 address)
{
	const struct ko_section *section = section_holding(linked->ko, address, 1);

	return section ? ko_string(section, address - section->header.sh_addr) : NULL;
}

guint64 ko_linked_pointer(const struct ko_linked *linked, guint64 address, bool relative)
{
	const struct ko *ko = linked->ko;
	size_t width = relative ? sizeof(gint32) : ko_pointer_size(ko);
	const guint8 *bytes = ko_linked_bytes(linked, address, width);
	const struct ko_relocation *relocation = ko_relocation_at(linked->relocations, address);
	guint64 value;

	if (!bytes)
		return 0;
	value = ko_integer(ko, bytes, width);
	if (relative)
		value = address + (gint32)value;
	else if (relocation && relocation->has_addend)
		value = relocation->addend;
	return ko->is_64 ? value : (guint32)value;
}
