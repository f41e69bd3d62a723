// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/module.h"

#include <libkmod.h>
#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"
#include "scripts/lib/kernel/tree.h"
#include "scripts/lib/ko/ko.h"
#include "scripts/lib/modbuild/env.h"
#include "scripts/lib/modbuild/log.h"
#include "scripts/lib/modbuild/result.h"
#include "scripts/lib/modsource/path.h"

/* How long a chain of providers is followed, which also ends a circle of them. */
constexpr unsigned int MAX_PROVIDER_DEPTH = 4;

/* How the names that the demo modules export begin. */
#define DEMO_PREFIX "modlab_demo_"

/* The text of the file @name in the result of @build; NULL if there is none. */
static char *read_result(const struct module_build *build, const char *name)
{
	g_autofree char *path = NULL;

	if (!build->entry)
		return NULL;
	path = g_build_filename(build->entry->path, name, NULL);
	return fs_read_text(path, NULL);
}

/* The symbols that @build lacks, as a list for people; NULL if there are none. */
static char *undefined_symbols(const struct module_build *build)
{
	return read_result(build, MODULE_RESULT_UNDEFINED);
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

static bool list_results(struct module_build *build, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(build->entry->path, error);

	for (guint i = 0; names && i < names->len; i++)
		if (g_str_has_suffix(names->pdata[i], ".ko"))
			g_ptr_array_add(build->files, g_build_filename(build->entry->path,
								       names->pdata[i], NULL));
	return names;
}

/* What to build, and how. */
struct target {
	const struct kernel *kernel;
	const char *module;
	const char *set;
	struct module_options options;
	unsigned int depth; /* as a provider of a provider */
};

static struct module_build *build_source(const struct target *target, const char *symvers,
					 GError **error)
{
	g_autoptr(built_modules) build = build_new();
	g_autoptr(module_source) source = NULL;
	g_auto(GStrv) variables = NULL;
	struct module_make make;

	if (!target->kernel->build_dir) {
		fail(error, STATUS_UNTESTABLE,
		     "%s has no headers to build %s with\nInstall them, or give a prebuilt .ko.",
		     target->kernel->name, target->module);
		return NULL;
	}
	source = modsource_read(target->module, target->options.sandbox, error);
	if (!source)
		return NULL;
	if (!target->set)
		variables = modbuild_env_named(target->kernel, source);
	make = (struct module_make){ .kernel = target->kernel,
				     .source = source,
				     .options = target->options,
				     .symvers = symvers,
				     .variables = ARGV_OF(variables),
				     .is_users = !target->set };
	build->entry = modbuild_result_get(&make, target->set, &build->log, error);
	build->argument = g_strdup(target->module);
	build->source_dir = g_strdup(source->dir);
	return build->entry && list_results(build, error) ? g_steal_pointer(&build) : NULL;
}

struct module_build *modbuild_find_in_kernel(const struct kernel *kernel, const char *name,
					     GError **error)
{
	const char *const no_config[] = { NULL };
	struct kmod_ctx *kmod = kernel->modules_dir ? kmod_new(kernel->modules_dir, no_config) :
						      NULL;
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

/* Symbols that the kernel does not export may be left undefined. */
static struct module_build *build_alone(const struct target *target, GError **error)
{
	const char *module = target->module;
	struct module_build *build;

	if (!g_file_test(module, G_FILE_TEST_EXISTS))
		return modbuild_find_in_kernel(target->kernel, module, error);
	if (g_file_test(module, G_FILE_TEST_IS_DIR) || g_str_has_suffix(module, ".c"))
		return build_source(target, NULL, error);
	build = build_new();
	g_ptr_array_add(build->files, g_canonicalize_filename(module, NULL));
	return build;
}

/* As Module.symvers has them. A prebuilt provider comes without that file. */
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
static bool relink(const struct target *target, struct module_build **build,
		   const GPtrArray *providers, const char *listed, GError **error)
{
	/* Of two exports of one symbol, modpost takes the later. */
	g_autoptr(GString) symvers = g_string_new(listed);
	struct module_build *linked;

	for (guint i = 0; i < providers->len; i++)
		if (providers->pdata[i] != *build)
			add_exports(symvers, providers->pdata[i]);
	if (!symvers->len)
		return true;
	linked = build_source(target, symvers->str, error);
	if (!linked)
		return false;
	modbuild_free(*build);
	*build = linked;
	return true;
}

static struct module_build *build_target(const struct target *target, GError **error);

/* The other C files in the folder of @file that export one of @symbols, which are comma-separated. */
static void find_exporters(const char *file, const char *symbols, GPtrArray *paths)
{
	g_autofree char *dir = g_path_get_dirname(file);
	g_autofree char *own = g_path_get_basename(file);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
	g_auto(GStrv) list = g_strsplit(symbols, ", ", -1);
	g_autofree char *choices = g_strjoinv("|", list);
	g_autofree char *pattern = g_strdup_printf("EXPORT_SYMBOL\\w*\\s*\\(\\s*(%s)\\b", choices);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *text = NULL;

		if (g_str_has_suffix(path, ".c") && !g_str_equal(names->pdata[i], own) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    g_file_get_contents(path, &text, NULL, NULL) && regex_matches(pattern, text))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
}

static gboolean is_from_folder(const void *build, const void *dir)
{
	const struct module_build *built = build;

	return built->source_dir && g_str_equal(built->source_dir, dir) &&
	       g_file_test(built->argument, G_FILE_TEST_IS_DIR);
}

/*
 * Goes through the files that KBUILD_EXTRA_SYMBOLS names. Each was made for another kernel, if at
 * all, so the folder that it is in is added to @paths, to be built. Its text is added to @listed.
 */
static void find_symbol_lists(const struct target *target, const struct module_build *build,
			      const GPtrArray *given, GPtrArray *paths, GString *listed)
{
	g_autofree char *lines = read_result(build, MODULE_RESULT_SYMBOL_LISTS);
	g_auto(GStrv) names = g_strsplit(lines ?: "", "\n", -1);

	for (char **name = names; *name; name++) {
		g_autofree char *path = g_canonicalize_filename(*name, build->source_dir);
		g_autofree char *parent = g_path_get_dirname(path);
		g_autofree char *dir = realpath(parent, NULL);
		g_autofree char *text = NULL;

		if (!dir || !g_str_has_suffix(path, ".symvers") ||
		    (target->options.sandbox && !modsource_path_is_near(dir, build->source_dir)))
			continue;
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    !(target->options.sandbox && g_file_test(path, G_FILE_TEST_IS_SYMLINK)) &&
		    g_file_get_contents(path, &text, NULL, NULL) && *g_strchug(text))
			g_string_append_printf(listed, "%s%s", text,
					       g_str_has_suffix(text, "\n") ? "" : "\n");
		if (!g_str_equal(dir, build->source_dir) && modsource_path_is_buildable(dir) &&
		    !modsource_path_is_kernel_source(dir) &&
		    !g_ptr_array_find_with_equal_func((GPtrArray *)given, dir, is_from_folder,
						      NULL))
			g_ptr_array_add(paths, g_steal_pointer(&dir));
	}
	g_string_replace(listed, "\r\n", "\n", 0);
}

/* One that does not build is passed over, unless the host is to blame. */
static bool build_neighbours(const struct target *target, const GPtrArray *paths, GPtrArray *found,
			     GError **error)
{
	struct target neighbour = *target;

	neighbour.depth++;
	for (guint i = 0; i < paths->len && neighbour.depth < MAX_PROVIDER_DEPTH; i++) {
		g_autoptr(GError) cause = NULL;
		struct module_build *build;

		neighbour.module = paths->pdata[i];
		build = build_target(&neighbour, &cause);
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
 * Looks for what *@build still lacks: where its makefile says, in the files beside it, and then in
 * the demo modules.
 */
static bool find_providers(const struct target *target, struct module_build **build,
			   const GPtrArray *given, const char *undefined, GError **error)
{
	g_autoptr(GPtrArray) found = g_ptr_array_ref((*build)->providers);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(GString) listed = g_string_new(NULL);
	g_autoptr(built_modules) demo = NULL;

	find_symbol_lists(target, *build, given, paths, listed);
	if (g_file_test(target->module, G_FILE_TEST_IS_REGULAR))
		find_exporters(target->module, undefined, paths);
	if (!build_neighbours(target, paths, found, error))
		return false;
	if (!found->len && strstr(undefined, DEMO_PREFIX) && g_strcmp0(target->set, "demo")) {
		demo = modbuild_lab_set(target->kernel, "demo", error);
		if (!demo)
			return fail_as(error, STATUS_UNTESTABLE);
	}
	if (!found->len && !demo && !listed->len)
		return true;

	g_ptr_array_extend(all, (GPtrArray *)given, NULL, NULL);
	g_ptr_array_extend(all, found, NULL, NULL);
	if (demo)
		g_ptr_array_add(all, demo);
	if (!relink(target, build, all, listed->str, error))
		return false;
	g_ptr_array_unref((*build)->providers);
	(*build)->providers = g_steal_pointer(&found);
	return true;
}

/* Resolves the symbols that *@build leaves undefined, if any. It may be one of the @given builds. */
static bool resolve(const struct target *target, struct module_build **build,
		    const GPtrArray *given, GError **error)
{
	g_autofree char *at_first = undefined_symbols(*build);
	g_autofree char *then = NULL;
	g_autofree char *at_last = NULL;

	if (!at_first)
		return true;
	if (!relink(target, build, given, "", error))
		return false;
	then = undefined_symbols(*build);
	if (then && !find_providers(target, build, given, then, error))
		return false;
	at_last = undefined_symbols(*build);
	if (at_last && !kernel_verify(target->kernel, error))
		return false;
	if (at_last)
		return fail(
			error, STATUS_FAILED,
			"%s does not build for %s: nothing exports %s\nCheck the spelling and the kernel's configuration, or name the module that exports it as well.",
			target->module, target->kernel->release, at_last);
	return true;
}

static struct module_build *build_target(const struct target *target, GError **error)
{
	g_autoptr(built_modules) build = build_alone(target, error);
	g_autoptr(GPtrArray) none = g_ptr_array_new();

	return build && resolve(target, &build, none, error) ? g_steal_pointer(&build) : NULL;
}

struct module_build *modbuild_module(const struct kernel *kernel, const char *module,
				     const struct module_options *options, GError **error)
{
	struct target target = { .kernel = kernel, .module = module };

	if (options)
		target.options = *options;
	return build_target(&target, error);
}

GPtrArray *modbuild_all(const struct kernel *kernel, const char *const *modules,
			const struct module_options *options, GError **error)
{
	g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)modbuild_free);
	struct target target = { .kernel = kernel };

	if (options)
		target.options = *options;
	for (guint i = 0; modules && modules[i]; i++) {
		target.module = modules[i];
		g_ptr_array_add(builds, build_alone(&target, error));
		if (!builds->pdata[i])
			return NULL;
	}
	for (guint i = 0; modules && modules[i]; i++) {
		struct module_build **build = (struct module_build **)&builds->pdata[i];
		GPtrArray *providers;

		target.module = modules[i];
		if (!resolve(&target, build, builds, error))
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
	struct target target = { .kernel = kernel, .module = dir, .set = set };

	return build_target(&target, error);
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
