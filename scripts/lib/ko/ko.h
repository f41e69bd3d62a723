/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a .ko of any architecture, class and byte order. A damaged file opens too: what could be
 * read is there, the rest is empty, and @damage says why. No string is NULL unless it says so, and
 * all live as long as the struct ko, which threads can share. They are the file's bytes: untrusted.
 */
#ifndef MODLAB_KO_KO_H
#define MODLAB_KO_KO_H

#include <elf.h>
#include <string.h>

#include "scripts/lib/ko/compression.h"

struct ko_section {
	unsigned int index;
	const char *name;
	Elf64_Shdr header; /* in the host's byte order, whatever the file's class */
	const guint8 *data; /* NULL if it has no content, or that lies outside the file */
	size_t size; /* of data; 0 without */
};

struct ko_symbol {
	const char *name;
	guint64 value;
	guint64 size;
	guint16 section; /* an index, or SHN_UNDEF and the like; see ko_section_at() */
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
	const struct ko_version *extended_version; /* in the extended tables, likewise */
};

struct ko_export {
	const char *name;
	const char *namespace; /* "" for none */
	bool gpl_only; /* by its table, or by its byte in __kflagstab */
	bool in_gpl_table; /* __ksymtab_gpl, which loaders with export flags pass over */
	bool has_crc;
	guint32 crc;
};

/* What one MODULE_DEVICE_TABLE(bus, name) left. */
struct ko_device_table {
	const char *bus;
	const char *name;
	const struct ko_symbol *symbol;
};

struct ko {
	char *path;
	const char *name; /* that the kernel would know it by; failing that, from the file's */
	char *damage; /* why it is no sound ELF file, or NULL */

	const struct ko_compression *compression; /* NULL for a plain file */
	GBytes *file; /* as stored */
	GBytes *image; /* unpacked, with any signature */
	bool unpack_failed; /* then that is empty */
	size_t stray_size; /* of what follows the first stream, if unpacking that fails */
	bool trailer_cut; /* a gzip file lacks some of its last bytes, but none of its content */
	const guint8 *data; /* of image */
	size_t size; /* of the ELF part of data, which a signature may follow */

	bool is_elf; /* there is a header */
	bool is_64;
	bool big_endian;
	Elf64_Ehdr header; /* converted, as a section's is */

	/* Each holds the struct ko_ of its name, in the file's order; see ko_for_each(). */
	GArray *sections;
	GArray *symbols;
	GArray *tags;
	GArray *versions;
	GArray *extended_versions; /* of struct ko_version too */
	GArray *imports;
	GArray *exports;
	GArray *device_tables;

	GStringChunk *strings;
};

/* @item is a pointer to const that the caller declares. */
#define ko_for_each(item, array)                                                          \
	for ((item) = (const void *)(array)->data;                                        \
	     (item) && (item) < (typeof(item))(const void *)(array)->data + (array)->len; \
	     (item)++)

/* Fails, as STATUS_USAGE, only if the file cannot be read or unpacks past KO_UNPACKED_LIMIT. */
[[nodiscard]] struct ko *ko_open(const char *path, GError **error);

/* The same for bytes, which it references. @path is only a label. */
[[nodiscard]] struct ko *ko_from_bytes(const char *path, GBytes *file, GError **error);

void ko_close(struct ko *ko);

typedef struct ko ko_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_file, ko_close)

/* Fails, as STATUS_USAGE, if @ko is damaged or is some other kind of ELF file. */
[[nodiscard]] bool ko_check_module(const struct ko *ko, GError **error);

/* Whether @path ends in .ko, with or without a compressor's suffix. */
bool ko_is_module_path(const char *path);

/* "snd_hda" for "sound/snd-hda.ko.xz". */
char *ko_name_from_path(const char *path);

/* These give the first match, or NULL. */
const struct ko_section *ko_section(const struct ko *ko, const char *name);
const struct ko_section *ko_section_of_type(const struct ko *ko, unsigned int type);
const struct ko_section *ko_section_at(const struct ko *ko, unsigned int index);
const struct ko_symbol *ko_symbol(const struct ko *ko, const char *name);
const struct ko_import *ko_import(const struct ko *ko, const char *name);
const struct ko_version *ko_version(const struct ko *ko, const char *name);
const struct ko_version *ko_extended_version(const struct ko *ko, const char *name);
const char *ko_modinfo(const struct ko *ko, const char *key);

/* The loader looks most sections up among the allocated ones only. */
const struct ko_section *ko_allocated_section(const struct ko *ko, const char *name);

/* Whether it gets memory. The loader drops a few allocated sections once it has read them. */
bool ko_section_is_kept(const struct ko_section *section);

/* All values of a tag. The array is NULL-terminated and the caller's; the strings are not. */
GPtrArray *ko_modinfo_all(const struct ko *ko, const char *key);

/* The function or object that covers @value in a section, by its own name if it has aliases. */
const struct ko_symbol *ko_symbol_at(const struct ko *ko, unsigned int section, guint64 value);

/* The integer of @width bytes at @bytes, in the file's byte order. */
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

/* The string at @offset in @section, which may be NULL. NULL unless it ends there. */
const char *ko_string(const struct ko_section *section, guint64 offset);

struct ko_relocation {
	guint64 offset; /* in the section that is patched */
	gint64 addend; /* 0 in an SHT_REL section, where it lies at @offset */
	guint32 type;
	guint32 symbol; /* an index, which may be out of range */
	bool has_addend;
};

/* The number of entries in @table, which is 0 unless it is of type SHT_RELA or SHT_REL. */
size_t ko_relocation_count(const struct ko *ko, const struct ko_section *table);
struct ko_relocation ko_relocation(const struct ko *ko, const struct ko_section *table, size_t i);

/* The relocations that patch @section, sorted by offset, for ko_follow(). */
GArray *ko_relocations_of(const struct ko *ko, const struct ko_section *section);

/* The first of those at @offset, or NULL. */
const struct ko_relocation *ko_relocation_at(const GArray *relocations, guint64 offset);

struct ko_target {
	const struct ko_symbol *symbol; /* that the relocation names; NULL for a null pointer */
	const struct ko_section *section; /* NULL if that is imported */
	guint64 offset; /* in that section */
};

/* Where the pointer, absolute or relative, at @offset in @section will lead once relocated. */
struct ko_target ko_follow(const struct ko *ko, const struct ko_section *section,
			   const GArray *relocations, guint64 offset);

/* The name of the function, object or import at @target, or NULL. */
const char *ko_target_name(const struct ko *ko, struct ko_target target);

#endif
