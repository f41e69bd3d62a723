/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Low-level access to ELF files, for reading and editing them. modlab does not use libelf, because
 * libelf refuses or repairs damaged files, and modlab must see the same bytes as the kernel.
 */
#ifndef MODLAB_KO_ELF_H
#define MODLAB_KO_ELF_H

#include <stdckdint.h>
#include <stddef.h>

#include "scripts/lib/ko/ko.h"

#define KO_THIS_MODULE ".gnu.linkonce.this_module"
#define KO_EXPORT_FLAGS "__kflagstab"
#define KO_EXTENDED_CRCS "__version_ext_crcs"
#define KO_EXTENDED_NAMES "__version_ext_names"

/* The kernel adds these two values to ELF, for live patches. */
#define SHF_RELA_LIVEPATCH 0x00100000
#define SHN_LIVEPATCH 0xff20

/* The size of the name field in struct module, including the NUL. */
#define KO_MODULE_NAME_SIZE 56

/* The size of a struct modversion_info, which holds a CRC as a long, and then a name. */
#define KO_VERSION_SIZE 64

/* The position of a field in an ELF structure. Index 0 is for 32-bit files, and 1 for 64-bit. */
struct elf_field {
	guint8 offset[2];
	guint8 width[2];
};

#define ELF_WIDTH(type, member) sizeof(((type *)0)->member)
#define ELF_FIELD(type, member)                                                                \
	((struct elf_field){                                                                   \
		.offset = { offsetof(Elf32_##type, member), offsetof(Elf64_##type, member) },  \
		.width = { ELF_WIDTH(Elf32_##type, member), ELF_WIDTH(Elf64_##type, member) }, \
	})
#define ELF_SIZE(ko, type) ((ko)->is_64 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))

static inline guint64 elf_get(const struct ko *ko, const guint8 *record, struct elf_field field)
{
	/* Constant indexes let the compiler make each branch a single load. */
	if (ko->is_64)
		return ko_integer(ko, record + field.offset[1], field.width[1]);
	return ko_integer(ko, record + field.offset[0], field.width[0]);
}

/* Whether @offset + @size is at most @total. Returns false if the sum overflows. */
static inline bool elf_fits(guint64 offset, guint64 size, guint64 total)
{
	guint64 end;

	return !ckd_add(&end, offset, size) && end <= total;
}

/* Returns entry @index of @size-byte entries, or NULL if @section is NULL or too short. */
static inline const guint8 *elf_entry(const struct ko_section *section, guint64 index, size_t size)
{
	guint64 offset;

	if (!section || !section->data || ckd_mul(&offset, index, size))
		return NULL;
	return elf_fits(offset, size, section->size) ? section->data + offset : NULL;
}

/* In struct module, an enum (padded to a pointer's size) and a list head precede the name. */
static inline size_t ko_name_offset(const struct ko *ko)
{
	return 3 * ko_pointer_size(ko);
}

static inline size_t elf_relocation_size(const struct ko *ko, const struct ko_section *table)
{
	return table->header.sh_type == SHT_RELA ? ELF_SIZE(ko, Rela) : ELF_SIZE(ko, Rel);
}

/* Parses ko->data, and fills in the header, the sections and the symbols of @ko. */
void ko_elf_read(struct ko *ko);

#endif
