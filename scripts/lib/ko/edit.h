/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Edits a valid module, to make faults that a normal build would never produce. The file must be
 * 64-bit and in the host's byte order, like the modules of all guests.
 *
 * If an edit names a section or a symbol that does not exist, it changes a dummy object, and
 * ko_edit_write() fails later. So a series of edits needs only one check for errors.
 */
#ifndef MODLAB_KO_EDIT_H
#define MODLAB_KO_EDIT_H

#include "scripts/lib/ko/ko.h"

struct ko_edit_section {
	unsigned int index;
	Elf64_Shdr header; /* ko_edit_write() sets sh_offset and, if there is data, sh_size */
	GByteArray *data;
};

struct ko_edit {
	Elf64_Ehdr header; /* ko_edit_write() sets e_shoff and e_shnum */
	GPtrArray *sections; /* holds struct ko_edit_section, in the order of the section indexes */
	struct ko_edit_private *private;
};

/* Copies @ko, without its signature. */
[[nodiscard]] struct ko_edit *ko_edit_new(const struct ko *ko, GError **error);
void ko_edit_free(struct ko_edit *edit);

typedef struct ko_edit ko_edit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_edit, ko_edit_free)

/* Returns the edited file: the ELF header, then the sections, then the section headers. */
[[nodiscard]] GByteArray *ko_edit_write(struct ko_edit *edit, GError **error);

/* Makes ko_edit_write() fail with the message "FILE has no @kind @name to edit". */
void ko_edit_note_missing(struct ko_edit *edit, const char *kind, const char *name);

bool ko_edit_has_section(const struct ko_edit *edit, const char *name);
struct ko_edit_section *ko_edit_section(struct ko_edit *edit, const char *name);
struct ko_edit_section *ko_edit_add_section(struct ko_edit *edit, const char *name,
					    unsigned int type, guint64 flags);
void ko_edit_copy_section(struct ko_edit *edit, const char *name);
void ko_edit_rename_section(struct ko_edit *edit, const char *name, const char *new_name);

/* Empties the DWARF and BTF sections and their relocations. Section indexes stay as they are. */
void ko_edit_strip_debug(struct ko_edit *edit);

/* The returned pointer is valid until a symbol is added. */
Elf64_Sym *ko_edit_symbol(struct ko_edit *edit, const char *name);
unsigned int ko_edit_symbol_index(struct ko_edit *edit, const char *name);

/* Adds a global, undefined symbol. */
Elf64_Sym *ko_edit_add_symbol(struct ko_edit *edit, const char *name);

/* Both rename a symbol in the symbol table. The second also renames it in the CRC tables. */
void ko_edit_set_symbol_name(struct ko_edit *edit, const char *name, const char *new_name);
void ko_edit_rename_symbol(struct ko_edit *edit, const char *symbol, const char *new_name);

/* Returns the relocations that apply to the section @name. */
Elf64_Rela *ko_edit_relocations(struct ko_edit *edit, const char *name, size_t *count);

/* Creates the relocation table of the section @name if it has none. */
void ko_edit_add_relocation(struct ko_edit *edit, const char *name, const Elf64_Rela *relocation);

/* Appends a tag to .modinfo. */
void ko_edit_add_tag(struct ko_edit *edit, const char *key, const char *value);

/* Removes all tags with @key. Then appends a tag with @value, unless @value is NULL. */
void ko_edit_set_tag(struct ko_edit *edit, const char *key, const char *value);

/*
 * These edit the CRC of an imported symbol, in each CRC table that the module has: __versions and
 * the extended tables. ko_edit_set_crc() adds an entry if the symbol has none.
 */
void ko_edit_set_crc(struct ko_edit *edit, const char *symbol, guint64 crc);
void ko_edit_remove_crc(struct ko_edit *edit, const char *symbol);

/* Sets a CRC only in the extended tables, and creates them if the module has none. */
void ko_edit_set_extended_crc(struct ko_edit *edit, const char *symbol, guint32 crc);

/* Sets the name in struct module, which is the name that the kernel uses. */
void ko_edit_set_embedded_name(struct ko_edit *edit, const char *name);

/* Sets both the name in struct module and the "name" tag. */
void ko_edit_rename(struct ko_edit *edit, const char *name);

#endif
