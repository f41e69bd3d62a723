// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/inputs.h"

#include <sys/stat.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"

static GPtrArray *paths_new(void)
{
	return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

static bool is_source_file(const char *path)
{
	return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".rs");
}

static void add_source(struct explain_inputs *inputs, GPtrArray *list, const char *path)
{
	g_ptr_array_add(list, g_strdup(path));
	if (!g_ptr_array_find_with_equal_func(inputs->unbuilt, path, g_str_equal, NULL))
		g_ptr_array_add(inputs->unbuilt, g_strdup(path));
}

/* Modules that are there already are what the user asks about. A folder with none is built. */
static bool add_folder(struct explain_inputs *inputs, GPtrArray *list, const char *dir,
		       GError **error)
{
	g_autoptr(GPtrArray) paths = fs_list_tree(dir, error);
	unsigned int before = list->len;
	bool has_source = false;

	if (!paths)
		return fail_as(error, STATUS_USAGE);
	for (unsigned int i = 0; i < paths->len; i++) {
		has_source |= is_source_file(paths->pdata[i]);
		if (ko_is_module_path(paths->pdata[i]))
			g_ptr_array_add(list, g_build_filename(dir, paths->pdata[i], NULL));
	}
	if (list->len > before)
		return true;
	if (!has_source)
		return fail(
			error, STATUS_USAGE,
			"%s holds no .ko file and no source\nName a module, or a folder that has one.",
			dir);
	add_source(inputs, list, dir);
	return true;
}

static bool add_names(struct explain_inputs *inputs, GPtrArray *list, char **names, GError **error)
{
	for (; names && *names; names++) {
		struct stat info;

		if (stat(*names, &info))
			return fail_errno(error, STATUS_USAGE, "cannot read %s", *names);
		if (S_ISDIR(info.st_mode)) {
			if (!add_folder(inputs, list, *names, error))
				return false;
		} else if (g_str_has_suffix(*names, ".c")) {
			add_source(inputs, list, *names);
		} else {
			g_ptr_array_add(list, g_strdup(*names));
		}
	}
	return true;
}

struct explain_inputs *explain_inputs_new(char **names, char **loaded, GError **error)
{
	g_autoptr(explain_inputs) inputs = g_new0(struct explain_inputs, 1);

	inputs->files = paths_new();
	inputs->loaded = paths_new();
	inputs->unbuilt = paths_new();
	inputs->sources = g_hash_table_new(g_str_hash, g_str_equal);
	if (!add_names(inputs, inputs->files, names, error))
		return NULL;
	return add_names(inputs, inputs->loaded, loaded, error) ? g_steal_pointer(&inputs) : NULL;
}

static void add_built(struct explain_inputs *inputs, GPtrArray *list,
		      const struct module_build *build, char *source)
{
	for (unsigned int i = 0; i < build->files->len; i++) {
		g_ptr_array_add(list, g_strdup(build->files->pdata[i]));
		g_hash_table_insert(inputs->sources, build->files->pdata[i], source);
	}
}

/* Takes over @list, and returns it with the built modules in the places of their sources. */
static GPtrArray *replace_sources(struct explain_inputs *inputs, GPtrArray *list)
{
	GPtrArray *files = paths_new();

	for (unsigned int i = 0; i < list->len; i++) {
		unsigned int at;

		if (g_ptr_array_find_with_equal_func(inputs->unbuilt, list->pdata[i], g_str_equal,
						     &at))
			add_built(inputs, files, inputs->builds->pdata[at],
				  inputs->unbuilt->pdata[at]);
		else
			g_ptr_array_add(files, g_strdup(list->pdata[i]));
	}
	g_ptr_array_unref(list);
	return files;
}

bool explain_inputs_build(struct explain_inputs *inputs, const struct kernel *kernel,
			  unsigned int jobs, GError **error)
{
	const struct module_options options = { .jobs = jobs };

	if (!inputs->unbuilt->len)
		return true;
	inputs->builds =
		modbuild_all(kernel, (const char *const *)inputs->unbuilt->pdata, &options, error);
	if (!inputs->builds)
		return false;
	inputs->files = replace_sources(inputs, inputs->files);
	inputs->loaded = replace_sources(inputs, inputs->loaded);

	/* The rest are providers that were found beside a C file. */
	for (unsigned int i = inputs->unbuilt->len; i < inputs->builds->len; i++) {
		const struct module_build *provider = inputs->builds->pdata[i];

		add_built(inputs, inputs->files, provider, provider->source_dir);
	}
	return inputs->files->len ||
	       fail(error, STATUS_USAGE,
		    "%s gives no loadable module for this kernel\nName a source that obj-m lists.",
		    (char *)inputs->unbuilt->pdata[0]);
}

void explain_inputs_free(struct explain_inputs *inputs)
{
	if (!inputs)
		return;
	g_hash_table_unref(inputs->sources);
	g_clear_pointer(&inputs->builds, g_ptr_array_unref);
	g_ptr_array_unref(inputs->unbuilt);
	g_ptr_array_unref(inputs->loaded);
	g_ptr_array_unref(inputs->files);
	g_free(inputs);
}
