// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/explain/inputs.h"

#include <sys/stat.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/module.h"

static bool is_source_file(const char *path)
{
	return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".rs");
}

/* Returns the index of @path among the sources to build, or their count if it is not one. */
static size_t find_source(const struct explain_inputs *inputs, const char *path)
{
	size_t i = 0;

	while (i < inputs->unbuilt.count && !g_str_equal(inputs->unbuilt.words[i], path))
		i++;
	return i;
}

static void add_source(struct explain_inputs *inputs, struct args *list, const char *path)
{
	args_add(list, path);
	if (find_source(inputs, path) == inputs->unbuilt.count)
		args_add(&inputs->unbuilt, path);
}

/* Adds the modules in @dir. If it has none, this adds the folder as a source to build. */
static bool add_folder(struct explain_inputs *inputs, struct args *list, const char *dir,
		       GError **error)
{
	g_autoptr(GPtrArray) paths = fs_list_tree(dir, error);
	size_t before = list->count;
	bool has_source = false;

	if (!paths)
		return fail_as(error, STATUS_USAGE);
	for (unsigned int i = 0; i < paths->len; i++) {
		g_autofree char *path = g_build_filename(dir, paths->pdata[i], NULL);

		has_source |= is_source_file(paths->pdata[i]);
		if (ko_is_module_path(paths->pdata[i]))
			args_add(list, path);
	}
	if (list->count > before)
		return true;
	if (!has_source)
		return fail(
			error, STATUS_USAGE,
			"%s holds no .ko file and no source\nName a module, or a folder that has one.",
			dir);
	add_source(inputs, list, dir);
	return true;
}

static bool add_names(struct explain_inputs *inputs, struct args *list, char **names,
		      GError **error)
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
			args_add(list, *names);
		}
	}
	return true;
}

struct explain_inputs *explain_inputs_new(char **names, char **loaded, GError **error)
{
	g_autoptr(explain_inputs) inputs = g_new0(struct explain_inputs, 1);

	inputs->sources = g_hash_table_new(g_str_hash, g_str_equal);
	if (!add_names(inputs, &inputs->files, names, error))
		return NULL;
	return add_names(inputs, &inputs->loaded, loaded, error) ? g_steal_pointer(&inputs) : NULL;
}

static void add_built(struct explain_inputs *inputs, struct args *list,
		      const struct module_build *build, const char *source)
{
	for (unsigned int i = 0; i < build->files->len; i++) {
		args_add(list, build->files->pdata[i]);
		g_hash_table_insert(inputs->sources, build->files->pdata[i], (char *)source);
	}
}

/* Replaces each source in @list with the modules that were built from it. */
static void replace_sources(struct explain_inputs *inputs, struct args *list)
{
	g_auto(GStrv) paths = args_finish(list);

	for (char **path = paths; *path; path++) {
		size_t at = find_source(inputs, *path);

		if (at < inputs->unbuilt.count)
			add_built(inputs, list, inputs->builds->pdata[at],
				  inputs->unbuilt.words[at]);
		else
			args_add(list, *path);
	}
}

bool explain_inputs_build(struct explain_inputs *inputs, const struct kernel *kernel,
			  unsigned int jobs, GError **error)
{
	const struct module_options options = { .jobs = jobs };

	if (!inputs->unbuilt.count)
		return true;
	inputs->builds = modbuild_all(kernel, inputs->unbuilt.words, &options, error);
	if (!inputs->builds)
		return false;
	replace_sources(inputs, &inputs->files);
	replace_sources(inputs, &inputs->loaded);

	/* The rest are providers that were found beside a C file. */
	for (unsigned int i = inputs->unbuilt.count; i < inputs->builds->len; i++) {
		const struct module_build *provider = inputs->builds->pdata[i];

		add_built(inputs, &inputs->files, provider, provider->source_dir);
	}
	return inputs->files.count ||
	       fail(error, STATUS_USAGE,
		    "%s gives no loadable module for this kernel\nName a source that obj-m lists.",
		    inputs->unbuilt.words[0]);
}

void explain_inputs_free(struct explain_inputs *inputs)
{
	if (!inputs)
		return;
	g_hash_table_unref(inputs->sources);
	g_clear_pointer(&inputs->builds, g_ptr_array_unref);
	args_clear(&inputs->unbuilt);
	args_clear(&inputs->loaded);
	args_clear(&inputs->files);
	g_free(inputs);
}
