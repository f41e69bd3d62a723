// SPDX-License-Identifier: GPL-2.0
/*
 * A build is two cache entries: a workspace for each kernel and source path, where make finds its
 * earlier objects, and an unchanging result for each kernel and content, which is all that an
 * unchanged source needs.
 */
#include "scripts/kernel/module.h"

#include <libkmod.h>
#include <stdlib.h>
#include <string.h>

#include "scripts/base/fs.h"
#include "scripts/base/key.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/module_make.h"
#include "scripts/ko/ko.h"

/* Part of a result's key. Raise it when the same source would now build differently. */
#define RECIPE_VERSION 4

/* Part of a workspace's key. Raise it when make must not find what an earlier modlab left. */
#define WORKSPACE_VERSION 2

#define KEPT_WORKSPACES 100
#define KEPT_RESULTS 1000

/* How long a chain of providers is followed, which also ends a circle of them. */
#define MAX_PROVIDER_DEPTH 4

/* In a result: modpost's complaints about symbols that nothing exports. */
#define UNDEFINED_FILE "undefined"

/* modpost has two wordings. The newer one starts with the module's name. */
#define UNDEFINED_SYMBOL "modpost: (?|\"(\\w+)\" \\[.*\\]|.*: symbol '(\\w+)') undefined!"

/* How the names that the demo modules export begin. */
#define DEMO_PREFIX "modlab_demo_"

struct job {
	struct module_make make;
	const char *set; /* for modlab's own modules */
	char *log;
};

static bool note_undefined(const char *dir, const char *log, GError **error)
{
	g_autofree char *path = g_build_filename(dir, UNDEFINED_FILE, NULL);
	g_autoptr(GRegex) regex = g_regex_new(UNDEFINED_SYMBOL, G_REGEX_RAW, 0, NULL);
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);

		g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
	}
	return !names->len || g_file_set_contents(path, names->str, -1, error);
}

/* The symbols that @build lacks, as a list for people; NULL if there are none. */
static char *undefined_symbols(const struct module_build *build)
{
	g_autofree char *path = NULL;
	char *text = NULL;

	if (!build->entry)
		return NULL;
	path = g_build_filename(build->entry->path, UNDEFINED_FILE, NULL);
	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

static bool fill_result(const char *dir, void *data, GError **error)
{
	struct job *job = data;
	const struct module_make *make = &job->make;
	g_autofree char *path = g_canonicalize_filename(make->source->path, NULL);
	g_autoptr(GChecksum) key = key_new();
	g_autoptr(cache_entry) work = NULL;
	g_autofree char *name = NULL;
	bool ok;

	key_add(key, "%d %s %d %s", WORKSPACE_VERSION, kernel_headers_id(make->kernel),
		make->options.sandbox, job->set ?: path);
	name = key_finish(key);
	work = cache_workspace("module-work", name, error);
	if (!work)
		return false;
	if (job->set)
		progress_note("building the %s modules for %s", job->set, make->kernel->release);
	ok = module_make(make, work->path, dir, &job->log, error) &&
	     note_undefined(dir, job->log, error);
	g_clear_pointer(&work, cache_release);
	/* A sandbox leaves no objects that the next build could use. */
	if (make->options.sandbox)
		(void)cache_evict("module-work", name, NULL);
	cache_keep_newest("module-work", KEPT_WORKSPACES);
	cache_keep_newest("modules", KEPT_RESULTS);
	return ok;
}

static struct module_build *build_new(void)
{
	struct module_build *build = g_new0(struct module_build, 1);

	build->files = g_ptr_array_new_null_terminated(0, g_free, TRUE);
	build->providers = g_ptr_array_new_with_free_func((GDestroyNotify)module_build_free);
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
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;
	struct job job = { .set = target->set };

	if (!target->kernel->build_dir) {
		fail(error, STATUS_UNTESTABLE,
		     "%s has no headers to build %s with\nInstall them, or give a prebuilt .ko.",
		     target->kernel->name, target->module);
		return NULL;
	}
	source = module_source_read(target->module, target->options.sandbox, error);
	if (!source)
		return NULL;
	key_add(key, "%d %s %d %s", RECIPE_VERSION, kernel_headers_id(target->kernel),
		target->options.sandbox, symvers ?: "");
	key_add_strings(key, (const char *const *)target->kernel->make_args);
	module_source_add_to_key(source, key);
	name = key_finish(key);

	job.make = (struct module_make){ .kernel = target->kernel,
					 .source = source,
					 .options = target->options,
					 .symvers = symvers,
					 .is_users = !target->set };
	build->entry = cache_get("modules", name, fill_result, &job, error);
	build->log = job.log;
	build->source_dir = g_strdup(source->dir);
	return build->entry && list_results(build, error) ? g_steal_pointer(&build) : NULL;
}

struct module_build *module_find(const struct kernel *kernel, const char *name, GError **error)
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
		return module_find(target->kernel, module, error);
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

/* Builds *@build again, with the exports of @providers. */
static bool relink(const struct target *target, struct module_build **build,
		   const GPtrArray *providers, GError **error)
{
	g_autoptr(GString) symvers = g_string_new(NULL);
	struct module_build *linked;

	for (guint i = 0; i < providers->len; i++)
		if (providers->pdata[i] != *build)
			add_exports(symvers, providers->pdata[i]);
	if (!symvers->len)
		return true;
	linked = build_source(target, symvers->str, error);
	if (!linked)
		return false;
	module_build_free(*build);
	*build = linked;
	return true;
}

static struct module_build *build_target(const struct target *target, GError **error);

/* Builds the C files beside a single one that export any of the symbols in @undefined. */
static void build_neighbours(const struct target *target, const char *undefined, GPtrArray *found)
{
	g_autoptr(GPtrArray) paths = module_source_exporters(target->module, undefined);
	struct target neighbour = *target;

	neighbour.depth++;
	for (guint i = 0; i < paths->len && neighbour.depth < MAX_PROVIDER_DEPTH; i++) {
		struct module_build *build;

		neighbour.module = paths->pdata[i];
		build = build_target(&neighbour, NULL);
		if (!build)
			continue;
		g_ptr_array_add(found, build);
		while (build->providers->len)
			g_ptr_array_add(found, g_ptr_array_steal_index(build->providers, 0));
	}
}

/* Looks for what *@build still lacks: in the files beside it, and then in the demo modules. */
static bool find_providers(const struct target *target, struct module_build **build,
			   const GPtrArray *given, const char *undefined, GError **error)
{
	g_autoptr(GPtrArray) found = g_ptr_array_ref((*build)->providers);
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	g_autoptr(built_modules) demo = NULL;

	if (g_file_test(target->module, G_FILE_TEST_IS_REGULAR))
		build_neighbours(target, undefined, found);
	if (!found->len && strstr(undefined, DEMO_PREFIX) && g_strcmp0(target->set, "demo"))
		demo = module_build_lab(target->kernel, "demo", NULL);
	if (!found->len && !demo)
		return true;

	g_ptr_array_extend(all, (GPtrArray *)given, NULL, NULL);
	g_ptr_array_extend(all, found, NULL, NULL);
	if (demo)
		g_ptr_array_add(all, demo);
	if (!relink(target, build, all, error))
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
	if (!relink(target, build, given, error))
		return false;
	then = undefined_symbols(*build);
	if (then && !find_providers(target, build, given, then, error))
		return false;
	at_last = undefined_symbols(*build);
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

struct module_build *module_build(const struct kernel *kernel, const char *module,
				  const struct module_options *options, GError **error)
{
	struct target target = { .kernel = kernel, .module = module };

	if (options)
		target.options = *options;
	return build_target(&target, error);
}

GPtrArray *module_build_all(const struct kernel *kernel, const char *const *modules,
			    const struct module_options *options, GError **error)
{
	g_autoptr(GPtrArray)
		builds = g_ptr_array_new_with_free_func((GDestroyNotify)module_build_free);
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

struct module_build *module_build_lab(const struct kernel *kernel, const char *set, GError **error)
{
	g_autofree char *relative = g_build_filename("modules", set, NULL);
	g_autofree char *dir = fs_data_path(relative);
	struct target target = { .kernel = kernel, .module = dir, .set = set };

	return build_target(&target, error);
}

const char *module_debug_name(const struct kernel *kernel, const char *path)
{
	g_autofree char *kernel_dir = kernel->build_dir ? realpath(kernel->build_dir, NULL) : NULL;

	/* Before Linux 6.13 the compiler runs in the kernel's folder, and later in the module's. */
	if (kernel_dir && module_path_is_within(path, kernel_dir))
		path += strlen(kernel_dir) + strspn(path + strlen(kernel_dir), "/");
	while (g_str_has_prefix(path, "./"))
		path += strlen("./");
	return g_path_is_absolute(path) ? NULL : path;
}

void module_build_free(struct module_build *build)
{
	if (!build)
		return;
	g_ptr_array_unref(build->files);
	g_ptr_array_unref(build->providers);
	g_free(build->log);
	g_free(build->source_dir);
	cache_release(build->entry);
	g_free(build);
}
