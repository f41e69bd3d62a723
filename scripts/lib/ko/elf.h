/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ELF layer under the reader and the editor. It is not libelf, which refuses or repairs the
 * very faults that have to be seen, and made, exactly as the loader meets them.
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

/* The kernel's own additions to ELF. */
#define SHF_RELA_LIVEPATCH 0x00100000
#define SHN_LIVEPATCH 0xff20

/* The size of a struct modversion_info: a long, then the name. */
#define KO_VERSION_SIZE 64

/* Where a member lies in each class; the index is ko->is_64. */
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

/* Whether @size bytes at @offset lie within @total, without overflow. */
static inline bool elf_fits(guint64 offset, guint64 size, guint64 total)
{
	guint64 end;

	return !ckd_add(&end, offset, size) && end <= total;
}

/* Entry @index of an array of @size-byte entries in @section, which may be NULL; or NULL. */
static inline const guint8 *elf_entry(const struct ko_section *section, guint64 index, size_t size)
{
	guint64 offset;

	if (!section || ckd_mul(&offset, index, size) || !elf_fits(offset, size, section->size))
		return NULL;
	return section->data + offset;
}

/* In struct module the name follows an enum, padded to a pointer's size, and a list head. */
static inline size_t ko_name_offset(const struct ko *ko)
{
	return 3 * ko_pointer_size(ko);
}

/* Completes entry @index of an export table from its @crcs and @flags, which may be NULL. */
void ko_elf_read_export_terms(const struct ko *ko, const struct ko_section *crcs,
			      const struct ko_section *flags, size_t index,
			      struct ko_export *export);

/* Fills in the header, sections and symbols from ko->data. */
void ko_elf_read(struct ko *ko);

#endif
