// SPDX-License-Identifier: GPL-2.0
/* Building a kernel from source: choosing its workspace, and its cache key. */
#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/cache_usage.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/kernel/builtin.h"
#include "scripts/lib/kernel/private.h"
#include "scripts/lib/kernel/result.h"
#include "scripts/lib/kernel/source.h"

struct build {
	struct kernel *kernel;
	const struct kernel_request *request;
	const struct recipe *recipe;
	const GPtrArray *builtins; /* the modules to link in, or NULL */
	bool can_change; /* the source is the user's, so it is scanned at every use */
	struct tree *tree;
};

static bool label(const struct build *build, const char *dir, bool with_builtins, GError **error)
{
	const struct kernel *kernel = build->kernel;
	g_autofree char *text =
		g_strdup_printf("%s (%s, %s%s%s)",
				build->can_change ? kernel->source_dir : kernel->name,
				build->recipe->profile->name, kernel->arch->name,
				g_hash_table_size(build->recipe->users) ? ", --config" : "",
				with_builtins ? ", modules built in" : "");

	return cache_usage_label(dir, text, error);
}

/* An edited source or fragment keeps its workspace, so that only the changes are compiled. */
static char *workspace_name(const struct build *build, const char *source_dir, const char *profile,
			    const struct kernel_fragment *fragments)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *digest = NULL;

	key_add(key, "%s", source_dir);
	key_add_strings(key, ARGV_OF(build->recipe->make_args));
	for_each_fragment(fragment, fragments) {
		g_autofree char *name = g_path_get_basename(fragment->path);

		key_add(key, "%s", name);
	}
	digest = key_finish(key);
	return g_strjoin("-", profile, digest, NULL);
}

static bool open_workspace(const struct build *build, struct kbuild *kbuild, GError **error)
{
	const char *profile = build->recipe->profile->name;
	const char *source = build->kernel->source_dir;
	g_autofree char *own = workspace_name(build, source, profile, build->request->fragments);
	g_autofree char *without_fragments = workspace_name(build, source, profile, NULL);
	g_autofree char *usual = workspace_name(build, source, DEFAULT_PROFILE, NULL);

	/* A tree made with `cp -as` has most of its files in common with its original. */
	g_autofree char *makefile = g_build_filename(source, "Makefile", NULL);
	g_autofree char *target = realpath(makefile, NULL);
	g_autofree char *original = g_path_get_dirname(target ?: makefile);
	g_autofree char *originals = workspace_name(build, original, DEFAULT_PROFILE, NULL);

	return kernel_kbuild_open(kbuild, ARGV(own, without_fragments, usual, originals), error);
}

static void announce(const struct build *build, const struct kbuild *kbuild)
{
	const char *profile = build->recipe->profile->name;
	const char *arch = build->request->arch->name;

	if (!cache_usage_is_labelled(kbuild->workspace->path))
		progress_note("Building the kernel %s (%s, %s); the first time can take minutes",
			      kbuild->name, profile, arch);
	else if (build->builtins)
		progress_note("Linking modules into the kernel %s", kbuild->name);
	else
		progress_note("Updating the kernel %s (%s, %s)", kbuild->name, profile, arch);
}

static bool compile(const struct build *build, const struct kbuild *kbuild, GError **error)
{
	g_autofree char *image = g_path_get_basename(build->request->arch->image);
	const char *const *targets = ARGV(image, "modules");

	announce(build, kbuild);
	if (!kernel_kbuild_configure(kbuild, error))
		return false;
	return build->builtins ? kernel_builtins_make(build->builtins, kbuild, targets, error) :
				 kernel_kbuild_make(kbuild, targets, error);
}

static bool has_compiler(const struct recipe *recipe, GError **error)
{
	g_autofree char *path = g_find_program_in_path(recipe->compiler);

	return path ||
	       fail(error, STATUS_UNTESTABLE,
		    "the compiler %s is not installed\nInstall it, or choose another with LLVM or CROSS_COMPILE.",
		    recipe->compiler);
}

static bool scan(struct build *build, GError **error)
{
	if (!build->tree)
		build->tree = kernel_tree_scan(build->kernel->source_dir, error);
	return build->tree;
}

static bool fill_result(const char *dir, void *data, GError **error)
{
	struct build *build = data;
	struct kbuild kbuild = {
		.name = build->kernel->name,
		.can_change = build->can_change,
		.recipe = build->recipe,
		.jobs = build->request->jobs,
	};
	bool ok;

	if (!has_compiler(build->recipe, error))
		return false;
	if (!scan(build, error))
		return false;
	kbuild.tree = build->tree;
	ok = open_workspace(build, &kbuild, error) && compile(build, &kbuild, error) &&
	     label(build, kbuild.workspace->path, false, error) &&
	     kernel_result_keep(&kbuild, build->request->arch, dir, error) &&
	     label(build, dir, build->builtins, error);
	kernel_kbuild_close(&kbuild);
	cache_usage_has_grown();
	return ok;
}

static bool fail_unbuilt(const struct kernel *kernel, GError **error)
{
	if (error && *error)
		return false;
	return fail(error, STATUS_UNTESTABLE,
		    "%s is not built yet\n`modlab kernel build` with the same options builds it.",
		    kernel->name);
}

static const char *get_result(struct build *build, const GPtrArray *builtins, GError **error)
{
	cache_fill_fn fill = build->request->cached_only ? NULL : fill_result;
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add(key, "%d %s", RESULT_REVISION, build->kernel->source_dir);
	if (build->can_change)
		key_add_data(key, build->tree->listing->str, build->tree->listing->len);
	kernel_recipe_add_to_key(build->recipe, key);
	if (builtins)
		kernel_builtins_add_to_key(builtins, key);
	name = key_finish(key);
	build->builtins = builtins;
	return kernel_hold(build->kernel, cache_get("kernel", name, fill, build, error));
}

static bool open_result(struct build *build, GError **error)
{
	g_autoptr(GPtrArray) builtins = kernel_builtins_read(build->request, error);
	const char *dir = builtins ? get_result(build, builtins->len ? builtins : NULL, error) :
				     NULL;
	const char *for_modules = dir;

	/* modpost refuses a module that repeats an export of the kernel, as our modules would. */
	if (dir && builtins->len && kernel_result_has_lab_exports(dir))
		for_modules = get_result(build, NULL, error);
	if (!for_modules)
		return fail_unbuilt(build->kernel, error);
	return kernel_result_describe(build->kernel, build->recipe, dir, for_modules, error);
}

/* Builds kernel->source_dir, which is the user's if it @can_change. */
static bool build_source(struct kernel *kernel, const struct kernel_request *request,
			 bool can_change, GError **error)
{
	g_autoptr(kernel_recipe) recipe = kernel_recipe_new(request, error);
	struct build build = {
		.kernel = kernel,
		.request = request,
		.recipe = recipe,
		.can_change = can_change,
	};
	bool ok = recipe && (!can_change || scan(&build, error)) && open_result(&build, error);

	kernel_tree_free(build.tree);
	return ok;
}

bool kernel_build_tree(struct kernel *kernel, const struct kernel_request *request,
		       const char *path, GError **error)
{
	g_autofree char *built = kernel_existing_path("%s/%s", path, request->arch->image);

	if (built)
		progress_note("Not using the build inside %s; --kernel %s/vmlinux would",
			      kernel->name, path);
	kernel->source_dir = g_strdup(path);
	return build_source(kernel, request, true, error);
}

static bool build_unpacked(struct kernel *kernel, const struct kernel_request *request,
			   const char *tarball, const char *name, GError **error)
{
	const char *dir = kernel_hold(kernel, kernel_source_unpack(tarball, name,
								   request->cached_only, error));

	if (!dir)
		return fail_unbuilt(kernel, error);
	kernel->source_dir = g_build_filename(dir, SOURCE_DIR, NULL);
	return build_source(kernel, request, false, error);
}

bool kernel_build_tarball(struct kernel *kernel, const struct kernel_request *request,
			  const char *path, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add_stat(key, path);
	name = key_finish(key);
	return build_unpacked(kernel, request, path, name, error);
}

bool kernel_build_lab(struct kernel *kernel, const struct kernel_request *request,
		      const char *series, GError **error)
{
	g_autofree char *tarball = NULL;
	const char *package =
		kernel_hold(kernel,
			    kernel_source_package(series, request->cached_only, &tarball, error));

	return package &&
	       build_unpacked(kernel, request, tarball, strrchr(package, '/') + 1, error);
}
