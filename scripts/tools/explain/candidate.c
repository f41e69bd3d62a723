// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/candidate.h"

static void keep_symbols(struct load_candidate *candidate, const struct examined_module *module)
{
	bool has_flags = target_has(module->target, DIFFERENCE_EXPORT_FLAGS);
	const struct ko_import *import;
	const struct ko_export *export;
	const struct ko_tag *tag;
	struct args namespaces = {};

	candidate->linkable = true;
	candidate->crc_table = explain_module_crc_table(module);
	candidate->license = g_strdup(explain_module_tag(module, "license"));
	ko_for_each(tag, module->ko->tags)
		if (g_str_equal(tag->key, "import_ns") && explain_module_tag(module, tag->key))
			args_add(&namespaces, tag->value);
	candidate->namespaces = args_finish(&namespaces);
	candidate->depends = g_strsplit(ko_modinfo(module->ko, "depends") ?: "", ",", -1);
	ko_for_each(import, module->ko->imports) {
		const struct ko_version *version = candidate->crc_table == CRC_TABLE_EXTENDED ?
							   import->extended_version :
							   import->version;
		const struct candidate_import copy = {
			.name = g_string_chunk_insert(candidate->strings, import->name),
			.crc = version ? version->crc : 0,
			.has_crc = version,
			.weak = import->weak,
		};

		g_array_append_val(candidate->imports, copy);
	}
	ko_for_each(export, module->ko->exports) {
		struct ko_export copy = *export;

		if (has_flags && export->in_gpl_table)
			continue;
		copy.name = g_string_chunk_insert(candidate->strings, export->name);
		copy.namespace = g_string_chunk_insert(candidate->strings, export->namespace);
		copy.gpl_only = has_flags ? export->gpl_only : export->in_gpl_table;
		g_array_append_val(candidate->exports, copy);
	}
}

struct load_candidate *explain_candidate_new(const struct explain_target *target,
					     const struct explain_request *request,
					     const struct ko *ko, const char *params)
{
	struct load_candidate *candidate = g_new0(struct load_candidate, 1);
	struct examined_module module = {
		.target = target,
		.request = request,
		.params = params,
		.ko = ko,
		.verdict = explain_verdict_new(ko->path, ko->name),
	};
	g_autoptr(ko_file) first_stream = explain_module_first_stream(&module);

	module.ko = first_stream ?: ko;
	candidate->verdict = module.verdict;
	if (request->sources)
		module.verdict->source = g_strdup(g_hash_table_lookup(request->sources, ko->path));
	candidate->imports =
		g_array_sized_new(FALSE, FALSE, sizeof(struct candidate_import), ko->imports->len);
	candidate->exports = g_array_new(FALSE, FALSE, sizeof(struct ko_export));
	candidate->strings = g_string_chunk_new(1024);
	if (!explain_check_file(&module))
		return candidate;
	explain_check_signature(&module);
	if (!explain_check_elf(&module))
		return candidate;
	explain_check_identity(&module);
	explain_check_sections(&module);
	explain_check_tables(&module);
	explain_check_btf(&module);
	explain_check_params(&module);
	explain_check_firmware(&module);
	keep_symbols(candidate, &module);
	return candidate;
}

void explain_candidate_free(struct load_candidate *candidate)
{
	if (!candidate)
		return;
	g_string_chunk_free(candidate->strings);
	g_array_unref(candidate->exports);
	g_array_unref(candidate->imports);
	g_strfreev(candidate->depends);
	g_strfreev(candidate->namespaces);
	g_free(candidate->license);
	explain_verdict_free(candidate->verdict);
	g_free(candidate);
}
