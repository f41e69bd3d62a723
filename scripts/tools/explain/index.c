// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/index.h"

#include <stdlib.h>

#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/tools/explain/lookup.h"

/* Increase this when the index's format or content changes. */
#define INDEX_VERSION 7

static char *index_name(const struct kernel *kernel)
{
	g_autofree char *symvers = explain_index_symvers(kernel);
	g_autoptr(GChecksum) key = key_new();

	key_add(key, "%d %s %s", INDEX_VERSION, kernel->id, kernel->source_dir ?: "");
	key_add_stat(key, symvers ?: "");
	if (kernel->modules_dir) {
		g_autofree char *list = g_build_filename(kernel->modules_dir, "modules.dep", NULL);

		key_add_stat(key, list);
	}
	return key_finish(key);
}

static guint64 number_fact(const struct explain_index *index, const char *name)
{
	return g_ascii_strtoull(explain_lookup_find(index->facts, name) ?: "0", NULL, 10);
}

bool explain_index_open(struct explain_index *index, const struct kernel *kernel, GError **error)
{
	const struct {
		const char *name;
		GMappedFile **file;
	} parts[] = {
		{ "facts", &index->facts },
		{ "exports", &index->exports },
		{ "modules", &index->modules },
		{ "built-in", &index->built_in },
		{ "functions", &index->functions },
		{ "keys", &index->keys },
		{ "revoked-keys", &index->revoked_keys },
		{ "btf-strings", &index->btf_strings },
		{ "btf-types", &index->btf_types },
	};
	g_autofree char *name = index_name(kernel);

	index->mappings = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
	index->entry = cache_get("explain", name, explain_index_fill, (void *)kernel, error);
	if (!index->entry)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		*parts[i].file = explain_lookup_open(index->entry->path, parts[i].name, error);
		if (!*parts[i].file)
			return false;
		g_ptr_array_add(index->mappings, *parts[i].file);
	}
	/* The cause may be temporary, such as a full disk, so the next run tries again. */
	if (number_fact(index, "reference-failed"))
		cache_discard(index->entry);
	index->vermagic = explain_lookup_find(index->facts, "vermagic");
	index->module_size = number_fact(index, "module-size");
	index->init_offset = number_fact(index, "init-offset");
	index->exit_offset = number_fact(index, "exit-offset");
	index->btf_type_count = number_fact(index, "btf-type-count");
	index->has_image = number_fact(index, "has-image");
	index->has_exports = number_fact(index, "has-exports");
	index->keys_in_doubt = number_fact(index, "keys-in-doubt");
	index->stale_symvers = number_fact(index, "stale-symvers");
	return true;
}

void explain_index_close(struct explain_index *index)
{
	g_clear_pointer(&index->mappings, g_ptr_array_unref);
	g_clear_pointer(&index->entry, cache_release);
}

/* The fields are the owner, the CRC, "gpl" and the namespace; each may be empty. */
bool explain_index_find_export(const struct explain_index *index, const char *symbol,
			       struct provided_symbol *provided)
{
	const char *owner = explain_lookup_find(index->exports, symbol);
	const char *crc;

	if (!owner)
		return false;
	crc = explain_lookup_field(owner, 1);
	*provided = (struct provided_symbol){
		.owner = *owner ? owner : NULL,
		.has_crc = *crc,
		.crc = strtoul(crc, NULL, 16),
		.gpl_only = *explain_lookup_field(crc, 1),
		.namespace = explain_lookup_field(crc, 2),
	};
	return true;
}

bool explain_index_find_module(const struct explain_index *index, const char *name,
			       struct installed_module *found)
{
	const char *path = explain_lookup_find(index->modules, name);

	if (!path)
		return false;
	found->path = path;
	found->needs = explain_lookup_field(path, 1);
	found->proprietary = *explain_lookup_field(path, 2);
	return true;
}

enum sysfs_presence explain_index_find_built_in(const struct explain_index *index, const char *name)
{
	const char *presence = explain_lookup_find(index->built_in, name);

	if (!presence)
		return PRESENCE_NO;
	return g_str_equal(presence, "yes") ? PRESENCE_YES : PRESENCE_MAYBE;
}
