// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/builtin.h"

#include "scripts/lib/ko/depmod.h"

static void builtin_free(void *data)
{
	struct ko_builtin *module = data;

	g_ptr_array_unref(module->tags);
	g_free(module->file);
	g_free(module->name);
	g_free(module);
}

static struct ko_builtin *find_or_add(GPtrArray *modules, GHashTable *by_name, const char *name)
{
	struct ko_builtin *module = g_hash_table_lookup(by_name, name);

	if (module)
		return module;
	module = g_new0(struct ko_builtin, 1);
	module->name = g_strdup(name);
	module->tags = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(by_name, module->name, module);
	g_ptr_array_add(modules, module);
	return module;
}

GPtrArray *ko_builtins(const char *dir)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *modules = g_ptr_array_new_with_free_func(builtin_free);
	g_auto(ko_depmod) reader = {};

	ko_depmod_open_optional(&reader, dir, "modules.builtin");
	for (const char *path; ko_depmod_next_path(&reader, &path);) {
		g_autofree char *name = ko_name_from_path(path);
		struct ko_builtin *module = find_or_add(modules, by_name, name);

		if (!module->file)
			module->file = g_strdup(path);
	}
	ko_depmod_open_optional(&reader, dir, "modules.builtin.modinfo");
	for (struct ko_depmod_tag tag; ko_depmod_next_tag(&reader, &tag);)
		g_ptr_array_add(find_or_add(modules, by_name, tag.module)->tags,
				g_strconcat(tag.key, "=", tag.value, NULL));
	return modules;
}

const char *ko_builtin_tag(const struct ko_builtin *module, const char *key)
{
	for (unsigned int i = 0; i < module->tags->len; i++) {
		const char *tag = module->tags->pdata[i];

		if (g_str_has_prefix(tag, key) && tag[strlen(key)] == '=')
			return tag + strlen(key) + 1;
	}
	return NULL;
}
