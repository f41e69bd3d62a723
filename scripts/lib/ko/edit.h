/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Editing a sound module into one that modpost would never let through. It works on 64-bit files
 * in the host's byte order, which every guest's are, so that headers can be changed in place.
 *
 * Edits are named by what they change. One whose subject is missing does not stop the rest: it
 * gets a dummy, and ko_edit_write() fails, so that a list of edits needs a single check.
 */
#ifndef MODLAB_KO_EDIT_H
#define MODLAB_KO_EDIT_H

#include "scripts/lib/ko/ko.h"

struct ko_edit_section {
	unsigned int index;
	Elf64_Shdr header; /* writing sets sh_offset, and sh_size if the type has content */
	GByteArray *data;
};

struct ko_edit {
	Elf64_Ehdr header; /* writing sets e_shoff and e_shnum */
	GPtrArray *sections; /* of struct ko_edit_section, by index */
	struct ko_edit_private *private;
};

/* Copies @ko, without its signature. */
[[nodiscard]] struct ko_edit *ko_edit_new(const struct ko *ko, GError **error);
void ko_edit_free(struct ko_edit *edit);

typedef struct ko_edit ko_edit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_edit, ko_edit_free)

/* The file: the header, the sections in order, and last their headers. */
[[nodiscard]] GByteArray *ko_edit_write(struct ko_edit *edit, GError **error);

/* Makes ko_edit_write() fail, saying that the module has no such @kind of thing as @name. */
void ko_edit_note_missing(struct ko_edit *edit, const char *kind, const char *name);

bool ko_edit_has_section(const struct ko_edit *edit, const char *name);
struct ko_edit_section *ko_edit_section(struct ko_edit *edit, const char *name);
struct ko_edit_section *ko_edit_add_section(struct ko_edit *edit, const char *name,
					    unsigned int type, guint64 flags);
struct ko_edit_section *ko_edit_copy_section(struct ko_edit *edit, const char *name);
void ko_edit_rename_section(struct ko_edit *edit, const char *name, const char *new_name);

/* Empties the DWARF and BTF sections and their relocations. Section indexes stay as they are. */
void ko_edit_strip_debug(struct ko_edit *edit);

/* A symbol stays where it is until another is added. */
Elf64_Sym *ko_edit_symbol(struct ko_edit *edit, const char *name);
unsigned int ko_edit_symbol_index(struct ko_edit *edit, const char *name);

/* Adds a global, undefined symbol. */
Elf64_Sym *ko_edit_add_symbol(struct ko_edit *edit, const char *name);

/* Its CRC, if it has one, goes with it. */
void ko_edit_rename_symbol(struct ko_edit *edit, const char *name, const char *new_name);

/* The relocations that patch the section @name. */
Elf64_Rela *ko_edit_relocations(struct ko_edit *edit, const char *name, size_t *count);

/* Makes the table too, if need be. */
void ko_edit_add_relocation(struct ko_edit *edit, const char *name, const Elf64_Rela *relocation);

/* Adds a tag after the others. */
void ko_edit_add_tag(struct ko_edit *edit, const char *key, const char *value);

/* Removes all tags with @key, if any; then adds one, unless @value is NULL. */
void ko_edit_set_tag(struct ko_edit *edit, const char *key, const char *value);

/*
 * The CRCs of imports. These edit __versions and the extended tables alike, as far as the module
 * has them. Setting a CRC adds an entry if there is none, and renaming one does nothing then.
 */
void ko_edit_set_crc(struct ko_edit *edit, const char *symbol, guint64 crc);
void ko_edit_rename_crc(struct ko_edit *edit, const char *symbol, const char *new_name);
void ko_edit_remove_crc(struct ko_edit *edit, const char *symbol);

/* Sets a CRC in the extended tables alone, and makes them if the module has none. */
void ko_edit_set_extended_crc(struct ko_edit *edit, const char *symbol, guint32 crc);

/* Sets the name in struct module, which the kernel goes by. */
void ko_edit_set_embedded_name(struct ko_edit *edit, const char *name);

/* Sets that and the name tag. */
void ko_edit_rename(struct ko_edit *edit, const char *name);

#endif
