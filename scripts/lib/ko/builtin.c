// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/builtin.h"

static void builtin_free(void *data)
{
	struct ko_builtin *module = data;

	g_ptr_array_unref(module->tags);
	g_free(module->file);
	g_free(module->name);
	g_free(module);
}

/* Takes over @name. */
static struct ko_builtin *find_or_add(GPtrArray *modules, GHashTable *by_name, char *name)
{
	struct ko_builtin *module = g_hash_table_lookup(by_name, name);

	if (module) {
		g_free(name);
		return module;
	}
	module = g_new0(struct ko_builtin, 1);
	module->name = name;
	module->tags = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(by_name, name, module);
	g_ptr_array_add(modules, module);
	return module;
}

static char *read_list(const char *dir, const char *name, size_t *size)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	char *text;

	if (g_file_get_contents(path, &text, size, NULL))
		return text;
	*size = 0;
	return g_strdup("");
}

GPtrArray *ko_builtins(const char *dir)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *modules = g_ptr_array_new_with_free_func(builtin_free);
	size_t size;
	g_autofree char *list = read_list(dir, "modules.builtin", &size);
	g_autofree char *tags = read_list(dir, "modules.builtin.modinfo", &size);
	g_auto(GStrv) files = g_strsplit_set(list, "\r\n", -1);

	for (char **file = files; *file; file++) {
		struct ko_builtin *module;

		if (!**file)
			continue;
		module = find_or_add(modules, by_name, ko_name_from_path(*file));
		if (!module->file)
			module->file = g_strdup(*file);
	}
	/* Each is NAME.KEY=VALUE. */
	for (const char *tag = tags; tag < tags + size; tag += strlen(tag) + 1) {
		size_t length = strcspn(tag, ".=");

		if (length && tag[length] == '.' && strchr(tag, '='))
			g_ptr_array_add(find_or_add(modules, by_name, g_strndup(tag, length))->tags,
					g_strdup(tag + length + 1));
	}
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
