// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/staging/plan.h"

#include <libkmod.h>
#include <string.h>

struct planner {
	const struct kernel *kernel;
	struct kmod_ctx *index; /* finds the kernel's own modules; NULL if it has none */
	GPtrArray *modules;
	GHashTable *by_name;
	GHashTable *exports; /* the symbols that the user's and modlab's modules export */
};

static void free_module(void *data)
{
	struct staged_module *module = data;

	ko_close(module->ko);
	g_free(module->guest_path);
	g_free(module);
}

bool staging_is_kernel_file(const struct kernel *kernel, const char *path)
{
	return kernel->modules_dir && g_str_has_prefix(path, kernel->modules_dir) &&
	       path[strlen(kernel->modules_dir)] == '/';
}

/* Dashes become underscores. So does any character that is unsafe in a path or in an index. */
static char *canonical_name(const char *name)
{
	return g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+", '_');
}

static char *guest_path_of(const struct planner *planner, const struct ko *ko, const char *name)
{
	const char *modules_dir = planner->kernel->modules_dir;
	char *path;

	if (!modules_dir || !staging_is_kernel_file(planner->kernel, ko->path))
		return g_strdup_printf(STAGE_EXTRA "/%s.ko", name);
	path = g_strdup(ko->path + strlen(modules_dir) + 1);
	staging_drop_compression(path);
	return path;
}

void staging_drop_compression(char *path)
{
	char *suffix = g_strrstr(path, ".ko.");

	if (suffix && !strchr(suffix, '/'))
		suffix[strlen(".ko")] = '\0';
}

/* If several modules have the same name, only the first one is added. */
static bool add_file(struct planner *planner, const char *path, enum module_origin origin,
		     GError **error)
{
	g_autoptr(ko_file) ko = ko_open(path, error);
	g_autofree char *name = ko ? canonical_name(ko->name) : NULL;
	const struct ko_export *export;
	struct staged_module *module;

	if (!ko || (!ko->is_elf && !ko_check_module(ko, error)))
		return false;
	module = g_hash_table_lookup(planner->by_name, name);
	if (module && origin == ORIGIN_USER && !g_bytes_equal(module->ko->image, ko->image))
		return fail(
			error, STATUS_USAGE,
			"%s and %s are both module %s\nA guest can have only one module with that name. Leave one of them out.",
			module->ko->path, ko->path, ko->name);
	if (module)
		return true;
	if (origin != ORIGIN_KERNEL)
		ko_for_each(export, ko->exports)
			g_hash_table_add(planner->exports, (char *)export->name);
	module = g_new(struct staged_module, 1);
	module->origin = origin;
	module->guest_path = guest_path_of(planner, ko, name);
	module->ko = g_steal_pointer(&ko);
	g_ptr_array_add(planner->modules, module);
	g_hash_table_insert(planner->by_name, g_steal_pointer(&name), module);
	return true;
}

static bool add_files(struct planner *planner, const char *const *paths, enum module_origin origin,
		      GError **error)
{
	for (; paths && *paths; paths++)
		if (!add_file(planner, *paths, origin, error))
			return false;
	return true;
}

/* Adds the kernel's modules that match @alias. Sets @known if any matches, even a built-in one. */
static bool add_alias(struct planner *planner, const char *alias, bool *known, GError **error)
{
	g_autofree char *name = g_strdelimit(g_strdup(alias), "-", '_');
	struct kmod_list *matches = NULL, *match;
	bool ok = true;

	*known = g_hash_table_contains(planner->by_name, name);
	if (*known || !planner->index)
		return true;
	kmod_module_new_from_lookup(planner->index, alias, &matches);
	*known = matches;
	for (match = matches; ok && match; match = kmod_list_next(matches, match)) {
		struct kmod_module *module = kmod_module_get_module(match);
		const char *path = kmod_module_get_path(module);

		if (path && !g_hash_table_contains(planner->by_name, kmod_module_get_name(module)))
			ok = add_file(planner, path, ORIGIN_KERNEL, error);
		kmod_module_unref(module);
	}
	kmod_module_unref_list(matches);
	return ok;
}

/* Adds the modules that a modinfo @tag names. The guest's modprobe reports a missing one. */
static bool add_tagged(struct planner *planner, const struct ko *ko, const char *tag,
		       GError **error)
{
	g_autoptr(GPtrArray) values = ko_modinfo_all(ko, tag);
	bool known;

	for (guint i = 0; i < values->len; i++) {
		g_auto(GStrv) words = g_strsplit_set(values->pdata[i], ", \t", -1);

		for (char **word = words; *word; word++)
			if (**word && !g_str_has_suffix(*word, ":") &&
			    !add_alias(planner, *word, &known, error))
				return false;
	}
	return true;
}

/* Looks up each imported symbol, since "depends" is incomplete if the build lacked a symbol list. */
static bool add_providers(struct planner *planner, const struct ko *ko, GError **error)
{
	const struct ko_import *import;
	bool known;

	ko_for_each(import, ko->imports) {
		g_autofree char *alias = g_strconcat("symbol:", import->name, NULL);

		if (!g_hash_table_contains(planner->exports, import->name) &&
		    !add_alias(planner, alias, &known, error))
			return false;
	}
	return true;
}

static bool add_named(struct planner *planner, const char *const *names, GError **error)
{
	for (; names && *names; names++) {
		bool known;

		if (!add_alias(planner, *names, &known, error))
			return false;
		if (!known)
			return fail(error, STATUS_UNTESTABLE,
				    "kernel %s has no module %s\nChoose a --kernel that has it.",
				    planner->kernel->name, *names);
	}
	return true;
}

/* The list grows during the loop, so dependencies of dependencies are added too. */
static bool add_dependencies(struct planner *planner, GError **error)
{
	static const char *const tags[] = { "depends", "softdep", "weakdep" };

	for (guint i = 0; i < planner->modules->len; i++) {
		const struct staged_module *module = planner->modules->pdata[i];

		for (size_t t = 0; t < G_N_ELEMENTS(tags); t++)
			if (!add_tagged(planner, module->ko, tags[t], error))
				return false;
		if (module->origin == ORIGIN_USER && !add_providers(planner, module->ko, error))
			return false;
	}
	return true;
}

static bool plan(struct planner *planner, const struct stage_request *request, GError **error)
{
	if (!add_files(planner, request->user_files, ORIGIN_USER, error))
		return false;
	if (!add_files(planner, request->lab_files, ORIGIN_LAB, error))
		return false;
	if (!add_named(planner, request->kernel_names, error))
		return false;
	return add_dependencies(planner, error);
}

GPtrArray *staging_plan(const struct kernel *kernel, const struct stage_request *request,
			GError **error)
{
	g_autoptr(GHashTable)
		by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) exports = g_hash_table_new(g_str_hash, g_str_equal);
	struct planner planner = {
		.kernel = kernel,
		.index = kernel->modules_dir ? kmod_new(kernel->modules_dir, ARGV()) : NULL,
		.modules = g_ptr_array_new_with_free_func(free_module),
		.by_name = by_name,
		.exports = exports,
	};

	/* If this fails, each lookup opens the indexes for itself. */
	if (planner.index)
		kmod_load_resources(planner.index);
	if (!plan(&planner, request, error))
		g_clear_pointer(&planner.modules, g_ptr_array_unref);
	kmod_unref(planner.index);
	return planner.modules;
}
