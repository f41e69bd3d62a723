// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/inspect/inspect.h"

#include "scripts/lib/ko/elf.h"
#include "scripts/lib/ko/machine.h"
#include "scripts/lib/ko/param.h"
#include "scripts/lib/ko/signature.h"

/* Real modules stay far below these limits. They keep a damaged file from taking very long. */
#define POINTER_LIMIT 16
#define BUS_LIMIT 64
#define DEPENDS_LIMIT 64

/* x86 keeps a function's kCFI type in a "mov $TYPE, %eax" before it, amid no-ops. */
#define OPCODE_MOV_EAX 0xb8

static json_t *crc_json(bool present, guint64 crc)
{
	return present ? json_sprintf("0x%08" G_GINT64_MODIFIER "x", crc) : json_null();
}

static json_t *size_json(guint64 size)
{
	return json_integer((json_int_t)MIN(size, G_MAXINT64));
}

static json_t *tags_json(const struct ko *ko)
{
	json_t *tags = json_array();
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags)
		json_array_append_new(tags, inspect_tag(tag));
	return tags;
}

static json_t *cfi_type_json(const struct ko *ko, const struct ko_symbol *function)
{
	g_autofree char *name = g_strconcat("__cfi_", function->name, NULL);
	const struct ko_symbol *preamble = ko_symbol(ko, name);
	const struct ko_section *section = preamble ? ko_section_at(ko, preamble->section) : NULL;
	const guint8 *mov = NULL;

	if (section && preamble->size > 4 &&
	    elf_fits(preamble->value, preamble->size, section->size))
		mov = memchr(section->data + preamble->value, OPCODE_MOV_EAX, preamble->size - 4);
	return crc_json(mov, mov ? ko_integer(ko, mov + 1, 4) : 0);
}

static void add_entry_point(json_t *list, const struct ko *ko, const char *alias, const char *macro)
{
	const struct ko_symbol *symbol = ko_symbol(ko, alias);
	const struct ko_section *section = symbol ? ko_section_at(ko, symbol->section) : NULL;
	const struct ko_symbol *function;

	if (!section)
		return;
	function = ko_symbol_at(ko, symbol->section, symbol->value) ?: symbol;
	json_array_append_new(list, json_pack("{s:s,s:s,s:o,s:o,s:o}", "alias", alias, "macro",
					      macro, "function", json_text(function->name),
					      "section", json_text(section->name), "cfi_type",
					      cfi_type_json(ko, function)));
}

static json_t *entry_points_json(const struct ko *ko)
{
	json_t *list = json_array();

	add_entry_point(list, ko, "init_module", "module_init");
	add_entry_point(list, ko, "cleanup_module", "module_exit");
	return list;
}

static json_t *this_module_json(const struct ko *ko)
{
	const struct ko_section *section = ko_section(ko, KO_THIS_MODULE);
	g_autoptr(GArray) relocations = section ? ko_relocations_of(ko, section) : NULL;
	json_t *pointers;

	if (!section)
		return json_null();
	pointers = json_array();
	for (unsigned int i = 0; i < MIN(relocations->len, POINTER_LIMIT); i++) {
		guint64 offset = g_array_index(relocations, struct ko_relocation, i).offset;
		struct ko_target target = ko_follow(ko, section, relocations, offset);
		const char *name = target.symbol && *target.symbol->name ?
					   target.symbol->name :
					   ko_target_name(ko, target);

		json_array_append_new(pointers, json_pack("{s:o,s:o}", "offset", size_json(offset),
							  "target", json_text(name)));
	}
	return json_pack("{s:o,s:o,s:o}", "name", json_text(ko->name), "size",
			 size_json(section->header.sh_size), "pointers", pointers);
}

/* modpost does not record which of a bus's tables an alias came from. */
static json_t *devices_json(const struct ko *ko)
{
	g_autoptr(GHashTable) by_bus = g_hash_table_new(g_str_hash, g_str_equal);
	const struct ko_device_table *table;
	json_t *buses = json_array();

	ko_for_each(table, ko->device_tables) {
		json_t *tables = g_hash_table_lookup(by_bus, table->bus);

		if (!tables && json_array_size(buses) == BUS_LIMIT)
			continue;
		if (!tables) {
			tables = json_array();
			g_hash_table_insert(by_bus, (char *)table->bus, tables);
			json_array_append_new(buses, json_pack("{s:o,s:o,s:o}", "bus",
							       json_text(table->bus), "tables",
							       tables, "aliases",
							       inspect_aliases(ko, table->bus)));
		}
		json_array_append_new(tables,
				      json_pack("{s:o,s:o,s:o}", "name", json_text(table->name),
						"symbol", json_text(table->symbol->name), "size",
						size_json(table->symbol->size)));
	}
	return buses;
}

static json_t *exports_json(const struct ko *ko)
{
	const struct ko_export *export;
	json_t *list = json_array();

	ko_for_each(export, ko->exports)
		json_array_append_new(list,
				      json_pack("{s:o,s:b,s:o,s:o}", "name",
						json_text(export->name), "gpl_only",
						export->gpl_only, "namespace",
						json_text(*export->namespace ? export->namespace :
									       NULL),
						"crc", crc_json(export->has_crc, export->crc)));
	return list;
}

/* Maps the exports of the modules in @depends that lie beside @ko. Returns whether all of them do. */
static bool read_neighbours(const struct ko *ko, char **depends, GHashTable *providers)
{
	g_autofree char *dir = g_path_get_dirname(ko->path);
	bool complete = true;

	for (; *depends; depends++) {
		g_autofree char *path =
			g_strconcat(dir, "/", *depends, ".ko",
				    ko->compression ? ko->compression->suffix : NULL, NULL);
		g_autoptr(ko_file) neighbour = strchr(*depends, '/') ? NULL : ko_open(path, NULL);
		const struct ko_export *export;

		if (!neighbour) {
			complete = false;
			continue;
		}
		ko_for_each(export, neighbour->exports)
			g_hash_table_insert(providers, g_strdup(export->name),
					    g_strdelimit(g_strdup(*depends), "-", '_'));
	}
	return complete;
}

static json_t *imports_json(const struct ko *ko, const struct explain_target *target)
{
	g_autoptr(GHashTable)
		providers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_auto(GStrv) depends = g_strsplit(ko_modinfo(ko, "depends") ?: "", ",", DEPENDS_LIMIT);
	bool complete = read_neighbours(ko, depends, providers);
	bool versioned = ko->versions->len || ko->extended_versions->len;
	const struct ko_import *import;
	json_t *list = json_array();

	ko_for_each(import, ko->imports) {
		const struct ko_version *version = import->extended_version ?: import->version;
		const char *provider = g_hash_table_lookup(providers, import->name);

		if (!provider && target)
			provider = explain_exporter(target, import->name);
		/* modpost names in depends= each module that it took a symbol from. */
		else if (!provider && complete && !import->weak && (version || !versioned))
			provider = "vmlinux";
		json_array_append_new(list, json_pack("{s:o,s:b,s:o,s:o}", "name",
						      json_text(import->name), "weak", import->weak,
						      "crc",
						      crc_json(version, version ? version->crc : 0),
						      "provider", json_text(provider)));
	}
	return list;
}

/* Maps NAME to TEXT for the tags "@key=NAME:TEXT". */
static GHashTable *by_parameter(const struct ko *ko, const char *key)
{
	GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct ko_tag *tag;

	ko_for_each(tag, ko->tags) {
		const char *colon = strchr(tag->value, ':');

		if (colon && g_str_equal(tag->key, key))
			g_hash_table_insert(texts, g_strndup(tag->value, colon - tag->value),
					    (char *)colon + 1);
	}
	return texts;
}

static json_t *params_json(const struct ko *ko)
{
	g_autoptr(GHashTable) descriptions = by_parameter(ko, "parm");
	g_autoptr(GHashTable) types = by_parameter(ko, "parmtype");
	g_autoptr(GArray) params = ko_params(ko);
	const struct ko_param *param;
	json_t *list = json_array();

	ko_for_each(param, params)
		json_array_append_new(list,
				      json_pack("{s:o,s:o,s:o,s:o,s:b,s:b,s:o}", "name",
						json_text(param->name), "type",
						json_text(g_hash_table_lookup(types, param->name) ?:
								  param->type),
						"mode", json_sprintf("%04o", param->mode), "limit",
						param->limit ? json_integer(param->limit) :
							       json_null(),
						"unsafe", param->unsafe, "hardware",
						param->hardware, "description",
						json_text(g_hash_table_lookup(descriptions,
									      param->name))));
	return list;
}

static const char *section_fate(const struct ko_section *section)
{
	if (!ko_section_is_kept(section))
		return "not loaded";
	return g_str_has_prefix(section->name, ".init") ? "freed after init" : "resident";
}

static json_t *sections_json(const struct ko *ko)
{
	const struct ko_section *section;
	json_t *list = json_array();

	ko_for_each(section, ko->sections) {
		guint64 flags = section->header.sh_flags;

		if (section->index)
			json_array_append_new(list,
					      json_pack("{s:o,s:o,s:o,s:s}", "name",
							json_text(section->name), "size",
							size_json(section->header.sh_size), "flags",
							json_sprintf("%s%s%s",
								     flags & SHF_ALLOC ? "a" : "",
								     flags & SHF_WRITE ? "w" : "",
								     flags & SHF_EXECINSTR ? "x" :
											     ""),
							"fate", section_fate(section)));
	}
	return list;
}

static json_t *signature_json(const struct ko *ko)
{
	g_auto(ko_signature) signature = {};

	ko_signature_read(ko, &signature);
	if (signature.trailer == KO_TRAILER_ABSENT)
		return json_null();
	return json_pack("{s:o,s:o,s:o,s:o}", "format", json_text(signature.hash ? "PKCS#7" : NULL),
			 "signer", json_text(signature.signer), "key", json_text(signature.key),
			 "hash", json_text(signature.hash));
}

static json_t *header_json(const struct ko *ko)
{
	const struct ko_section *comment = ko_section(ko, ".comment");
	const struct ko_section *traps = ko_section(ko, ".kcfi_traps") ?:
						 ko_section(ko, "__kcfi_traps");
	const char *compiler = ko_string(comment, 0);

	if (compiler && !*compiler)
		compiler = ko_string(comment, 1);
	return json_pack("{s:s,s:i,s:s,s:o,s:o}", "machine", ko_machine(ko->header.e_machine)->name,
			 "bits", ko->is_64 ? 64 : 32, "byte_order",
			 ko->big_endian ? "big" : "little", "compiler", json_text(compiler),
			 "cfi_checks",
			 traps ? size_json(traps->size / sizeof(gint32)) : json_null());
}

json_t *inspect_module(const struct ko *ko, const struct explain_target *target)
{
	json_t *module = json_pack("{s:o,s:s}", "file", json_text(ko->path), "kind", "module");

	json_object_set_new(module, "name", json_text(ko->name));
	json_object_set_new(module, "compression",
			    json_text(ko->compression ? ko->compression->name : NULL));
	json_object_set_new(module, "elf", header_json(ko));
	json_object_set_new(module, "modinfo", tags_json(ko));
	json_object_set_new(module, "entry_points", entry_points_json(ko));
	json_object_set_new(module, "this_module", this_module_json(ko));
	json_object_set_new(module, "devices", devices_json(ko));
	json_object_set_new(module, "exports", exports_json(ko));
	json_object_set_new(module, "imports", imports_json(ko, target));
	json_object_set_new(module, "parameters", params_json(ko));
	json_object_set_new(module, "sections", sections_json(ko));
	json_object_set_new(module, "signature", signature_json(ko));
	return module;
}
