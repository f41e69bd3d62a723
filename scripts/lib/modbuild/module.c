// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/module.h"

#include <libkmod.h>
#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/kernel/tree.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/env.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modbuild/result.h"
#include "scripts/lib/modsource/path.h"

/* A provider may need a provider itself. This limit also ends a circle of them. */
static constexpr unsigned int MAX_PROVIDER_DEPTH = 4;

/* All exports of the demo modules start with this prefix. */
#define DEMO_PREFIX "modlab_demo_"

/* Returns the text of the file @name in the result of @build, or NULL if there is none. */
static char *read_result(const struct module_build *build, const char *name)
{
	g_autofree char *path = NULL;

	if (!build->entry)
		return NULL;
	path = g_build_filename(build->entry->path, name, NULL);
	return fs_read_text(path, NULL);
}

char *modbuild_messages(const struct module_build *build, const char *file)
{
	g_autofree char *module = g_path_get_basename(file);
	g_autofree char *name = g_strconcat(module, MODULE_RESULT_MESSAGES, NULL);
	g_autofree char *text = read_result(build, name);

	return text ? modbuild_log_for_user(build->argument, text) : NULL;
}

static struct module_build *build_new(void)
{
	struct module_build *build = g_new0(struct module_build, 1);

	build->files = g_ptr_array_new_null_terminated(0, g_free, TRUE);
	build->providers = g_ptr_array_new_with_free_func((GDestroyNotify)modbuild_free);
	return build;
}

struct build_request {
	const struct kernel *kernel;
	const char *module;
	const char *set; /* as in struct module_make */
	struct module_options options;
	unsigned int depth; /* 0 for the user's module, 1 for its providers, and so on */
};

static struct module_build *build_source(const struct build_request *request, const char *symvers,
					 GError **error)
{
	g_autoptr(built_modules) build = build_new();
	g_autoptr(GPtrArray) names = NULL;
	g_auto(module_make) make = { .kernel = request->kernel,
				     .options = request->options,
				     .set = request->set,
				     .symvers = symvers };

	if (!request->kernel->build_dir) {
		fail(error, STATUS_UNTESTABLE,
		     "%s has no headers to build %s with\nInstall them, or give a prebuilt .ko.",
		     request->kernel->name, request->module);
		return NULL;
	}
	make.source = modsource_read(request->module, request->options.sandbox, error);
	if (!make.source)
		return NULL;
	if (!request->set)
		make.variables = modbuild_env_named(request->kernel, make.source);
	build->entry = modbuild_result_get(&make, error);
	build->log = g_steal_pointer(&make.log);
	build->argument = g_strdup(request->module);
	build->source_dir = g_strdup(make.source->dir);
	names = build->entry ? fs_list_dir(build->entry->path, error) : NULL;
	for (guint i = 0; names && i < names->len; i++)
		if (g_str_has_suffix(names->pdata[i], ".ko"))
			g_ptr_array_add(build->files, g_build_filename(build->entry->path,
								       names->pdata[i], NULL));
	return names ? g_steal_pointer(&build) : NULL;
}

struct module_build *modbuild_find_in_kernel(const struct kernel *kernel, const char *name,
					     GError **error)
{
	struct kmod_ctx *kmod = kernel->modules_dir ? kmod_new(kernel->modules_dir, ARGV()) : NULL;
	struct module_build *build = NULL;
	struct kmod_list *found = NULL;
	struct kmod_list *item;

	if (kmod && !strchr(name, '/') && kmod_module_new_from_lookup(kmod, name, &found) >= 0 &&
	    found) {
		build = build_new();
		build->from_kernel = true;
		kmod_list_foreach(item, found) {
			struct kmod_module *module = kmod_module_get_module(item);

			if (kmod_module_get_path(module))
				g_ptr_array_add(build->files,
						g_strdup(kmod_module_get_path(module)));
			kmod_module_unref(module);
		}
	} else {
		fail(error, STATUS_USAGE,
		     "%s is neither a file nor a module of %s\nName a .ko, a .c file, a module's folder, or one of the kernel's modules.",
		     name, kernel->name);
	}
	kmod_module_unref_list(found);
	kmod_unref(kmod);
	return build;
}

/* Builds without the exports of other modules, so symbols may be left undefined. */
static struct module_build *build_alone(const struct build_request *request, GError **error)
{
	const char *module = request->module;
	struct module_build *build;

	if (!g_file_test(module, G_FILE_TEST_EXISTS))
		return modbuild_find_in_kernel(request->kernel, module, error);
	if (g_file_test(module, G_FILE_TEST_IS_DIR) || g_str_has_suffix(module, ".c"))
		return build_source(request, NULL, error);
	build = build_new();
	g_ptr_array_add(build->files, g_canonicalize_filename(module, NULL));
	return build;
}

/* Writes the exports of @build in the format of Module.symvers, which a prebuilt module lacks. */
static void add_exports(GString *symvers, const struct module_build *build)
{
	const struct ko_export *export;

	for (guint i = 0; !build->from_kernel && i < build->files->len; i++) {
		g_autoptr(ko_file) ko = ko_open(build->files->pdata[i], NULL);

		if (!ko)
			continue;
		ko_for_each(export, ko->exports)
			g_string_append_printf(symvers, "0x%08x\t%s\t%s\tEXPORT_SYMBOL%s\t%s\n",
					       export->crc, export->name, ko->name,
					       export->gpl_only ? "_GPL" : "", export->namespace);
	}
}

/* Builds *@build again, with the exports of @providers and those in the text @listed. */
static bool relink(const struct build_request *request, struct module_build **build,
		   const GPtrArray *providers, const char *listed, GError **error)
{
	/* If two lines export the same symbol, modpost takes the later one. */
	g_autoptr(GString) symvers = g_string_new(listed);
	struct module_build *linked;

	for (guint i = 0; i < providers->len; i++)
		if (providers->pdata[i] != *build)
			add_exports(symvers, providers->pdata[i]);
	if (!symvers->len)
		return true;
	linked = build_source(request, symvers->str, error);
	if (!linked)
		return false;
	modbuild_free(*build);
	*build = linked;
	return true;
}

static struct module_build *build_and_resolve(const struct build_request *request, GError **error);

/* Adds to @paths each C file beside @file that exports one of the comma-separated @symbols. */
static void find_exporters(const char *file, const char *symbols, struct args *paths)
{
	g_autofree char *dir = g_path_get_dirname(file);
	g_autofree char *own = g_path_get_basename(file);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
	g_autofree char *choices = regex_replace(", ", symbols, "|");
	g_autofree char *pattern = g_strdup_printf("EXPORT_SYMBOL\\w*\\s*\\(\\s*(%s)\\b", choices);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		bool is_other_c_file = g_str_has_suffix(path, ".c") &&
				       !g_str_equal(names->pdata[i], own) &&
				       g_file_test(path, G_FILE_TEST_IS_REGULAR);
		g_autofree char *text = is_other_c_file ? fs_read_text(path, NULL) : NULL;

		if (text && regex_matches(pattern, text))
			args_add(paths, path);
	}
}

static gboolean is_from_folder(const void *build, const void *dir)
{
	const struct module_build *built = build;

	return built->source_dir && g_str_equal(built->source_dir, dir) &&
	       g_file_test(built->argument, G_FILE_TEST_IS_DIR);
}

/*
 * Adds the text of each file in KBUILD_EXTRA_SYMBOLS to @listed. Such a file was probably made for
 * another kernel, so if it lies in a module's folder, that folder is added to @paths to be built.
 */
static void find_symbol_lists(const struct build_request *request, const struct module_build *build,
			      GPtrArray *given, struct args *paths, GString *listed)
{
	g_autofree char *lines = read_result(build, MODULE_RESULT_SYMBOL_LISTS);

	text_for_each_line(name, lines) {
		g_autofree char *path = g_canonicalize_filename(name, build->source_dir);
		g_autofree char *parent = g_path_get_dirname(path);
		g_autofree char *dir = realpath(parent, NULL);
		g_autofree char *text = NULL;

		if (!dir || !g_str_has_suffix(path, ".symvers") ||
		    (request->options.sandbox &&
		     !modsource_path_is_in_project(dir, build->source_dir)))
			continue;
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    !(request->options.sandbox && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
			text = fs_read_text(path, NULL);
		text_for_each_line(line, text)
			if (*g_strchug(line))
				g_string_append_printf(listed, "%s\n", line);
		if (!g_str_equal(dir, build->source_dir) && modsource_path_is_buildable(dir) &&
		    !modsource_path_is_kernel_source(dir) &&
		    !g_ptr_array_find_with_equal_func(given, dir, is_from_folder, NULL))
			args_add(paths, dir);
	}
}

/* A neighbour that does not build is skipped, unless the host is the cause. */
static bool build_neighbours(const struct build_request *request, const struct args *paths,
			     GPtrArray *found, GError **error)
{
	struct build_request neighbour = *request;

	neighbour.depth++;
	for (size_t i = 0; i < paths->count && neighbour.depth < MAX_PROVIDER_DEPTH; i++) {
		g_autoptr(GError) cause = NULL;
		struct module_build *build;

		neighbour.module = paths->words[i];
		build = build_and_resolve(&neighbour, &cause);
		if (!build && error_status(cause) == STATUS_UNTESTABLE)
			return fail(error, STATUS_UNTESTABLE, "%s", cause->message);
		if (!build)
			continue;
		g_ptr_array_add(found, build);
		while (build->providers->len)
			g_ptr_array_add(found, g_ptr_array_steal_index(build->providers, 0));
	}
	return true;
}

/*
 * Looks for exports of the @undefined symbols in KBUILD_EXTRA_SYMBOLS, in the C files beside a
 * single file, and then in the demo modules. Builds *@build again with what it finds.
 */
static bool find_providers(const struct build_request *request, struct module_build **build,
			   GPtrArray *given, const char *undefined, GError **error)
{
	g_autoptr(GPtrArray) found = g_ptr_array_ref((*build)->providers);
	g_auto(args) paths = {};
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GString) listed = g_string_new(NULL);
	g_autoptr(built_modules) demo = NULL;

	find_symbol_lists(request, *build, given, &paths, listed);
	if (g_file_test(request->module, G_FILE_TEST_IS_REGULAR))
		find_exporters(request->module, undefined, &paths);
	if (!build_neighbours(request, &paths, found, error))
		return false;
	if (!found->len && strstr(undefined, DEMO_PREFIX) && g_strcmp0(request->set, "demo")) {
		demo = modbuild_lab_set(request->kernel, "demo", error);
		if (!demo)
			return fail_as(error, STATUS_UNTESTABLE);
	}
	if (!found->len && !demo && !listed->len)
		return true;

	g_ptr_array_extend(all, given, NULL, NULL);
	g_ptr_array_extend(all, found, NULL, NULL);
	if (demo)
		g_ptr_array_add(all, demo);
	if (!relink(request, build, all, listed->str, error))
		return false;
	g_ptr_array_unref((*build)->providers);
	(*build)->providers = g_steal_pointer(&found);
	return true;
}

/* Resolves the symbols that *@build leaves undefined. @given may include *@build itself. */
static bool resolve(const struct build_request *request, struct module_build **build,
		    GPtrArray *given, GError **error)
{
	g_autofree char *undefined = read_result(*build, MODULE_RESULT_UNDEFINED);

	if (!undefined)
		return true;
	if (!relink(request, build, given, "", error))
		return false;
	g_free(undefined);
	undefined = read_result(*build, MODULE_RESULT_UNDEFINED);
	if (undefined && !find_providers(request, build, given, undefined, error))
		return false;
	g_free(undefined);
	undefined = read_result(*build, MODULE_RESULT_UNDEFINED);
	if (!undefined)
		return true;
	if (!kernel_verify(request->kernel, error))
		return false;
	return fail(
		error, STATUS_FAILED,
		"%s does not build for %s: nothing exports %s\nCheck the spelling and the kernel's configuration, or name the module that exports it as well.",
		request->module, request->kernel->release, undefined);
}

static struct module_build *build_and_resolve(const struct build_request *request, GError **error)
{
	g_autoptr(built_modules) build = build_alone(request, error);
	g_autoptr(GPtrArray) none = g_ptr_array_new();

	return build && resolve(request, &build, none, error) ? g_steal_pointer(&build) : NULL;
}

struct module_build *modbuild_module(const struct kernel *kernel, const char *module,
				     const struct module_options *options, GError **error)
{
	struct build_request request = { .kernel = kernel, .module = module };

	if (options)
		request.options = *options;
	return build_and_resolve(&request, error);
}

GPtrArray *modbuild_all(const struct kernel *kernel, const char *const *modules,
			const struct module_options *options, GError **error)
{
	g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)modbuild_free);
	struct build_request request = { .kernel = kernel };

	if (options)
		request.options = *options;
	for (guint i = 0; modules && modules[i]; i++) {
		request.module = modules[i];
		g_ptr_array_add(builds, build_alone(&request, error));
		if (!builds->pdata[i])
			return NULL;
	}
	for (guint i = 0; modules && modules[i]; i++) {
		struct module_build **build = (struct module_build **)&builds->pdata[i];
		GPtrArray *providers;

		request.module = modules[i];
		if (!resolve(&request, build, builds, error))
			return NULL;
		for (providers = (*build)->providers; providers->len;)
			g_ptr_array_add(builds, g_ptr_array_steal_index(providers, 0));
	}
	return g_steal_pointer(&builds);
}

struct module_build *modbuild_lab_set(const struct kernel *kernel, const char *set, GError **error)
{
	g_autofree char *relative = g_build_filename("modules", set, NULL);
	g_autofree char *dir = fs_data_path(relative);
	struct build_request request = { .kernel = kernel, .module = dir, .set = set };

	return build_and_resolve(&request, error);
}

const char *modbuild_debug_name(const struct kernel *kernel, const char *path)
{
	g_autofree char *kernel_dir = kernel->build_dir ? realpath(kernel->build_dir, NULL) : NULL;

	/* Before Linux 6.13 the compiler runs in the kernel's folder, and later in the module's. */
	if (kernel_dir && modsource_path_is_within(path, kernel_dir))
		path += strlen(kernel_dir) + strspn(path + strlen(kernel_dir), "/");
	while (g_str_has_prefix(path, "./"))
		path += strlen("./");
	return g_path_is_absolute(path) ? NULL : path;
}

void modbuild_free(struct module_build *build)
{
	if (!build)
		return;
	g_ptr_array_unref(build->files);
	g_ptr_array_unref(build->providers);
	g_free(build->argument);
	g_free(build->log);
	g_free(build->source_dir);
	cache_release(build->entry);
	g_free(build);
}
