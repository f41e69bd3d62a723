/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a .ko file of any architecture, word size and byte order. It also reads a vmlinux or
 * another ELF file. A damaged file can be opened too: the parts that cannot be read are empty, and
 * @damage gives the reason.
 *
 * A string is never NULL unless its comment says so, and it is valid until ko_close(). Strings come
 * from the file, so they are untrusted. Threads can share a struct ko.
 */
#ifndef MODLAB_KO_KO_H
#define MODLAB_KO_KO_H

#include <elf.h>
#include <string.h>

#include "scripts/lib/ko/compression.h"

struct ko_section {
	unsigned int index;
	const char *name;
	Elf64_Shdr header; /* always converted to 64 bits and to the host's byte order */
	const guint8 *data; /* NULL if the section has no content, or if it is outside the file */
	size_t size; /* the size of @data, or 0 if that is NULL */
};

struct ko_symbol {
	const char *name;
	guint64 value;
	guint64 size;
	guint16 section; /* an index for ko_section_at(), or a special value such as SHN_UNDEF */
	guint8 bind; /* STB_* */
	guint8 type; /* STT_* */
};

/* One key=value of .modinfo. */
struct ko_tag {
	const char *key;
	const char *value;
};

/* One entry of __versions, or of the extended tables, which have room for long names. */
struct ko_version {
	const char *name;
	guint64 crc;
};

struct ko_import {
	const char *name;
	bool weak;
	const struct ko_version *version; /* in __versions; NULL if none is recorded */
	const struct ko_version *extended_version; /* in the extended tables, or NULL */
};

struct ko_export {
	const char *name;
	const char *namespace; /* "" if the symbol is in no namespace */
	bool gpl_only; /* it is in __ksymtab_gpl, or __kflagstab marks it as GPL-only */
	bool in_gpl_table; /* it is in __ksymtab_gpl, which kernels that use __kflagstab ignore */
	bool has_crc;
	guint32 crc;
};

/* The symbol that one MODULE_DEVICE_TABLE(bus, name) creates. */
struct ko_device_table {
	const char *bus;
	const char *name;
	const struct ko_symbol *symbol;
};

struct ko {
	char *path;
	const char *name; /* the module's name; taken from @path if the file does not give one */
	char *damage; /* why the file is not a valid ELF file, or NULL */

	const struct ko_compression *compression; /* NULL for a plain file */
	GBytes *file; /* the bytes of the file on disk */
	GBytes *image; /* the unpacked bytes, including any signature */
	struct ko_streams streams; /* all zero for a plain file; after a fault, @image is empty */
	const guint8 *data; /* the start of @image */
	size_t size; /* the size of @image without the signature */

	bool is_elf; /* the file has a complete ELF header */
	bool is_64;
	bool big_endian;
	Elf64_Ehdr header; /* converted to 64 bits and to the host's byte order */

	/* These arrays are in the file's order. @sections holds struct ko_section, and so on. */
	GArray *sections;
	GArray *symbols;
	GArray *tags;
	GArray *versions;
	GArray *extended_versions; /* holds struct ko_version */
	GArray *imports;
	GArray *exports;
	GArray *device_tables;

	GStringChunk *strings;
};

/* Loops over a GArray. The caller declares @item as a const pointer to the type of its elements. */
#define ko_for_each(item, array)                                                          \
	for ((item) = (const void *)(array)->data;                                        \
	     (item) && (item) < (typeof(item))(const void *)(array)->data + (array)->len; \
	     (item)++)

/* Fails only if the file is unreadable or exceeds KO_UNPACKED_LIMIT. That is STATUS_USAGE. */
[[nodiscard]] struct ko *ko_open(const char *path, GError **error);

/* Like ko_open(), for a file in memory. It keeps a reference to @file, and does not open @path. */
[[nodiscard]] struct ko *ko_from_bytes(const char *path, GBytes *file, GError **error);

void ko_close(struct ko *ko);

typedef struct ko ko_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_file, ko_close)

/* Fails with STATUS_USAGE if @ko is damaged, or if it is an ELF file but not a module. */
[[nodiscard]] bool ko_check_module(const struct ko *ko, GError **error);

/* Whether @path ends in .ko, with or without a compressor's suffix. */
bool ko_is_module_path(const char *path);

/* Returns the module name for a path, for example "snd_hda" for "sound/snd-hda.ko.xz". */
char *ko_name_from_path(const char *path);

/* Whether the kernel counts @license, which may be NULL, as compatible with the GPL. */
bool ko_license_is_gpl_compatible(const char *license);

/* Returns a new array of struct ko_export. It reads the tables of a module or of a vmlinux. */
GArray *ko_read_exports(const struct ko *ko);

/* These return the first match, or NULL. */
const struct ko_section *ko_section(const struct ko *ko, const char *name);
const struct ko_section *ko_section_of_type(const struct ko *ko, unsigned int type);
const struct ko_section *ko_section_at(const struct ko *ko, unsigned int index);
const struct ko_symbol *ko_symbol(const struct ko *ko, const char *name);
const struct ko_import *ko_import(const struct ko *ko, const char *name);
const struct ko_version *ko_version(const struct ko *ko, const char *name);
const struct ko_version *ko_extended_version(const struct ko *ko, const char *name);
const char *ko_modinfo(const struct ko *ko, const char *key);

/* Like ko_section(), but ignores sections without SHF_ALLOC, as most kernel lookups do. */
const struct ko_section *ko_allocated_section(const struct ko *ko, const char *name);

/* Whether the kernel copies @section into the module's memory. It does not copy .modinfo. */
bool ko_section_is_kept(const struct ko_section *section);

/* Returns all values of a tag, and then NULL. The caller frees the array, but not the strings. */
GPtrArray *ko_modinfo_all(const struct ko *ko, const char *key);

/*
 * Returns the function or object that contains the offset @value in @section, or NULL. A real name
 * is preferred to an alias such as init_module.
 */
const struct ko_symbol *ko_symbol_at(const struct ko *ko, unsigned int section, guint64 value);

/* Reads the integer of @width bytes at @bytes, in the file's byte order. */
static inline guint64 ko_integer(const struct ko *ko, const guint8 *bytes, size_t width)
{
	guint64 value = 0;

	memcpy(&value, bytes, width);
	return ko->big_endian ? GUINT64_FROM_BE(value) >> (64 - 8 * width) : GUINT64_FROM_LE(value);
}

static inline size_t ko_pointer_size(const struct ko *ko)
{
	return ko->is_64 ? 8 : 4;
}

/* Returns the string at @offset, or NULL if @section is NULL or the string has no final NUL. */
const char *ko_string(const struct ko_section *section, guint64 offset);

struct ko_relocation {
	guint64 offset; /* where to patch, as an offset in the section */
	gint64 addend; /* 0 in an SHT_REL table, whose addends are stored in the patched bytes */
	guint32 type;
	guint32 symbol; /* an index into the symbol table; it might be out of range */
	bool has_addend;
};

/* Counts the entries of @table. Returns 0 unless its type is SHT_RELA or SHT_REL. */
size_t ko_relocation_count(const struct ko *ko, const struct ko_section *table);
struct ko_relocation ko_relocation(const struct ko *ko, const struct ko_section *table, size_t i);

/* Returns a new array of the relocations that apply to @section, sorted by offset. */
GArray *ko_relocations_of(const struct ko *ko, const struct ko_section *section);

/* Returns the first relocation at @offset in an array from ko_relocations_of(), or NULL. */
const struct ko_relocation *ko_relocation_at(const GArray *relocations, guint64 offset);

struct ko_target {
	const struct ko_symbol *symbol; /* the relocation's symbol; NULL for a null pointer */
	const struct ko_section *section; /* NULL if the symbol is imported */
	guint64 offset; /* the offset in @section */
};

/* Returns what the pointer at @offset in @section will point to after relocation. */
struct ko_target ko_follow(const struct ko *ko, const struct ko_section *section,
			   const GArray *relocations, guint64 offset);

/* Returns the name of the function, object or imported symbol at @target, or NULL. */
const char *ko_target_name(const struct ko *ko, struct ko_target target);

#endif
