// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/ko.h"

#include <sys/stat.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/trailer.h"

#define ARRAY_OF(type) g_array_new(FALSE, FALSE, sizeof(type))

/* Copies a string that may fill its @room bytes without a NUL. */
static char *keep_string(struct ko *ko, const void *text, size_t room)
{
	return g_string_chunk_insert_len(ko->strings, text, (gssize)strnlen(text, room));
}

static void read_tags(struct ko *ko)
{
	const struct ko_section *section = ko_section(ko, ".modinfo");
	size_t offset = 0;

	while (section && offset < section->size) {
		char *text, *equals;

		if (!section->data[offset]) {
			offset++;
			continue;
		}
		text = keep_string(ko, section->data + offset, section->size - offset);
		offset += strlen(text);
		equals = strchr(text, '=');
		if (equals) {
			struct ko_tag tag = { .key = text, .value = equals + 1 };

			*equals = '\0';
			g_array_append_val(ko->tags, tag);
		}
	}
}

static void read_versions(struct ko *ko)
{
	const struct ko_section *section = ko_allocated_section(ko, "__versions");
	size_t width = ko_pointer_size(ko);

	for (size_t i = 0; section && i < section->size / KO_VERSION_SIZE; i++) {
		const guint8 *raw = section->data + i * KO_VERSION_SIZE;
		struct ko_version version = {
			.name = keep_string(ko, raw + width, KO_VERSION_SIZE - width),
			.crc = ko_integer(ko, raw, width),
		};

		g_array_append_val(ko->versions, version);
	}
}

/* One section has the CRCs, and the other has the names, end to end and in the same order. */
static void read_extended_versions(struct ko *ko)
{
	const struct ko_section *crcs = ko_allocated_section(ko, KO_EXTENDED_CRCS);
	const struct ko_section *names = ko_allocated_section(ko, KO_EXTENDED_NAMES);
	size_t offset = 0;

	for (size_t i = 0; elf_entry(crcs, i, sizeof(guint32)); i++) {
		const struct ko_version version = {
			.name = ko_string(names, offset),
			.crc = ko_integer(ko, elf_entry(crcs, i, sizeof(guint32)), sizeof(guint32)),
		};

		if (!version.name)
			return;
		offset += strlen(version.name) + 1;
		g_array_append_val(ko->extended_versions, version);
	}
}

/* If a name has several entries, the loader uses the first. */
static GHashTable *versions_by_name(const GArray *versions)
{
	GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
	const struct ko_version *version;

	ko_for_each(version, versions)
		if (!g_hash_table_contains(table, version->name))
			g_hash_table_insert(table, (char *)version->name, (void *)version);
	return table;
}

static void read_imports(struct ko *ko)
{
	g_autoptr(GHashTable) versions = versions_by_name(ko->versions);
	g_autoptr(GHashTable) extended = versions_by_name(ko->extended_versions);
	const struct ko_symbol *symbol;

	ko_for_each(symbol, ko->symbols) {
		struct ko_import import = { .name = symbol->name };

		/* The first symbol is ELF's null entry. */
		if (symbol->section != SHN_UNDEF || (const char *)symbol == ko->symbols->data)
			continue;
		import.weak = symbol->bind == STB_WEAK;
		import.version = g_hash_table_lookup(versions, symbol->name);
		import.extended_version = g_hash_table_lookup(extended, symbol->name);
		g_array_append_val(ko->imports, import);
	}
}

/* The symbol is __mod_BUS__NAME_device_table, or later __mod_device_table__[kmod_M__]BUS__NAME. */
static char *device_table_words(struct ko *ko, const char *symbol)
{
	static const char old_prefix[] = "__mod_", old_suffix[] = "_device_table";
	static const char new_prefix[] = "__mod_device_table__";

	if (g_str_has_prefix(symbol, new_prefix)) {
		symbol += strlen(new_prefix);
		if (g_str_has_prefix(symbol, "kmod_") && strstr(symbol, "__"))
			symbol = strstr(symbol, "__") + 2;
		return keep_string(ko, symbol, strlen(symbol));
	}
	if (!g_str_has_prefix(symbol, old_prefix))
		return NULL;
	symbol += strlen(old_prefix);
	if (!g_str_has_suffix(symbol, old_suffix))
		return NULL;
	return keep_string(ko, symbol, strlen(symbol) - strlen(old_suffix));
}

static void read_device_tables(struct ko *ko)
{
	const struct ko_symbol *symbol;

	ko_for_each(symbol, ko->symbols) {
		char *words = device_table_words(ko, symbol->name);
		char *gap = words ? strstr(words, "__") : NULL;
		struct ko_device_table table = { .bus = words, .symbol = symbol };

		if (!gap)
			continue;
		*gap = '\0';
		table.name = gap + 2;
		g_array_append_val(ko->device_tables, table);
	}
}

static const char *read_name(struct ko *ko)
{
	const char *embedded = ko_string(ko_section(ko, KO_THIS_MODULE), ko_name_offset(ko));
	g_autofree char *guess = ko_name_from_path(ko->path);

	/* RANDSTRUCT moves the name, and leaves zeros in its place. */
	if (embedded && *embedded)
		return embedded;
	return ko_modinfo(ko, "name") ?: g_string_chunk_insert(ko->strings, guess);
}

static struct ko *ko_new(const char *path, GBytes *file)
{
	struct ko *ko = g_new0(struct ko, 1);

	ko->path = g_strdup(path);
	ko->file = g_bytes_ref(file);
	ko->sections = ARRAY_OF(struct ko_section);
	ko->symbols = ARRAY_OF(struct ko_symbol);
	ko->tags = ARRAY_OF(struct ko_tag);
	ko->versions = ARRAY_OF(struct ko_version);
	ko->extended_versions = ARRAY_OF(struct ko_version);
	ko->imports = ARRAY_OF(struct ko_import);
	ko->device_tables = ARRAY_OF(struct ko_device_table);
	ko->strings = g_string_chunk_new(4096);
	return ko;
}

struct ko *ko_from_bytes(const char *path, GBytes *file, GError **error)
{
	g_autoptr(ko_file) ko = ko_new(path, file);
	struct ko_trailer trailer;

	ko->compression = ko_compression_of(file);
	ko->image = ko->compression ? ko_unpack(ko->compression, file, &ko->streams, error) :
				      g_bytes_ref(file);
	if (!ko->image) {
		g_prefix_error(error, "%s: ", path);
		return NULL;
	}
	if (ko->streams.fault)
		ko->damage = ko_stream_fault_text(ko->compression, ko->streams.fault);
	ko->data = g_bytes_get_data(ko->image, NULL);
	ko_read_trailer(ko->image, &trailer, &ko->size);

	ko_elf_read(ko);
	read_tags(ko);
	read_versions(ko);
	read_extended_versions(ko);
	read_imports(ko);
	ko->exports = ko->header.e_type == ET_REL ? ko_read_exports(ko) :
						    ARRAY_OF(struct ko_export);
	read_device_tables(ko);
	ko->name = read_name(ko);
	return g_steal_pointer(&ko);
}

struct ko *ko_open(const char *path, GError **error)
{
	g_autoptr(GMappedFile) mapping = NULL;
	g_autoptr(GBytes) file = NULL;
	struct stat info;

	if (stat(path, &info)) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
		return NULL;
	}
	if (!S_ISREG(info.st_mode)) {
		fail(error, STATUS_USAGE, "%s is not a regular file\nName a .ko file.", path);
		return NULL;
	}
	mapping = g_mapped_file_new(path, FALSE, error);
	if (!mapping) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	file = g_mapped_file_get_bytes(mapping);
	return ko_from_bytes(path, file, error);
}

void ko_close(struct ko *ko)
{
	if (!ko)
		return;
	g_string_chunk_free(ko->strings);
	g_array_unref(ko->device_tables);
	g_clear_pointer(&ko->exports, g_array_unref);
	g_array_unref(ko->imports);
	g_array_unref(ko->extended_versions);
	g_array_unref(ko->versions);
	g_array_unref(ko->tags);
	g_array_unref(ko->symbols);
	g_array_unref(ko->sections);
	g_bytes_unref(ko->image);
	g_bytes_unref(ko->file);
	g_free(ko->damage);
	g_free(ko->path);
	g_free(ko);
}

bool ko_check_module(const struct ko *ko, GError **error)
{
	if (ko->damage)
		return fail(error, STATUS_USAGE,
			    "%s is not a valid module: %s\nBuild or copy it again.", ko->path,
			    ko->damage);
	if (ko->header.e_type != ET_REL || !ko_section(ko, KO_THIS_MODULE))
		return fail(
			error, STATUS_USAGE,
			"%s is an ELF file, but not a kernel module\nName the .ko that Kbuild made.",
			ko->path);
	return true;
}

bool ko_is_module_path(const char *path)
{
	const char *suffix = g_strrstr(path, ".ko");

	if (!suffix)
		return false;
	suffix += strlen(".ko");
	for (const struct ko_compression *format = ko_compressions; format->name; format++)
		if (g_str_equal(suffix, format->suffix))
			return true;
	return !*suffix;
}

char *ko_name_from_path(const char *path)
{
	char *name = g_path_get_basename(path);

	name[strcspn(name, ".")] = '\0';
	return g_strdelimit(name, "-", '_');
}

bool ko_license_is_gpl_compatible(const char *license)
{
	return license && g_strv_contains(ARGV("GPL", "GPL v2", "GPL and additional rights",
					       "Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL"),
					  license);
}

const struct ko_import *ko_import(const struct ko *ko, const char *name)
{
	const struct ko_import *import;

	ko_for_each(import, ko->imports)
		if (g_str_equal(import->name, name))
			return import;
	return NULL;
}

static const struct ko_version *find_version(const GArray *versions, const char *name)
{
	const struct ko_version *version;

	ko_for_each(version, versions)
		if (g_str_equal(version->name, name))
			return version;
	return NULL;
}

const struct ko_version *ko_version(const struct ko *ko, const char *name)
{
	return find_version(ko->versions, name);
}

const struct ko_version *ko_extended_version(const struct ko *ko, const char *name)
{
	return find_version(ko->extended_versions, name);
}

const char *ko_modinfo(const struct ko *ko, const char *key)
{
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, key))
			return tag->value;
	return NULL;
}

GPtrArray *ko_modinfo_all(const struct ko *ko, const char *key)
{
	GPtrArray *values = g_ptr_array_new_null_terminated(1, NULL, TRUE);
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		if (g_str_equal(tag->key, key))
			g_ptr_array_add(values, (char *)tag->value);
	return values;
}
