// SPDX-License-Identifier: GPL-2.0
/*
 * Kernels that modlab compiles. Kbuild works in a workspace, from which each result is copied to a
 * cache entry that never changes. So a kernel stays usable while the workspace moves on to another
 * commit or other built-in modules, and opening it again runs no make.
 */
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "scripts/base/fs.h"
#include "scripts/base/key.h"
#include "scripts/base/process.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/builtin.h"
#include "scripts/kernel/private.h"
#include "scripts/kernel/source.h"
#include "scripts/kernel/usage.h"

/* To be raised when the content of a result changes. */
#define REVISION 1

#define BUILD_DIR "tree/" TREE_OUTPUT

struct build {
	struct kernel *kernel;
	const struct kernel_request *request;
	const struct recipe *recipe;
	const GPtrArray *builtins; /* NULL for the kernel without them */
	bool can_change; /* the source, which otherwise is scanned only if it must be built */
	struct tree *tree;
};

/* What `make M=` and the readers of a result need of Kbuild's output. A '*' spans folders. */
static const char *const kept_files[] = {
	".config",
	"*.gcno",
	"Module.symvers",
	"System.map",
	"arch/*/include/*",
	"certs/signing_key.*",
	"include/*",
	"modules.builtin*",
	"scripts/*",
	"tools/bpf/resolve_btfids/resolve_btfids",
	"tools/objtool/objtool",
	"vmlinux",
};

static bool is_kept(const char *path)
{
	if (g_str_has_suffix(path, ".cmd"))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(kept_files); i++)
		if (!fnmatch(kept_files[i], path, 0))
			return true;
	return false;
}

static bool copy_output(const struct kbuild *kbuild, const char *image, const char *to,
			GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_tree(kbuild->output, error);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *makefile = g_build_filename(to, "Makefile", NULL);
	struct process copy = { .cwd = kbuild->output };
	g_auto(GStrv) argv = NULL;

	if (!names || !fs_make_dir(to, error))
		return false;
	g_strv_builder_add_many(builder, "cp", "--archive", "--parents", "--reflink=auto",
				"--target-directory", to, image, NULL);
	for (guint i = 0; i < names->len; i++)
		if (is_kept(names->pdata[i]))
			g_strv_builder_add(builder, names->pdata[i]);
	argv = g_strv_builder_end(builder);
	copy.argv = (const char *const *)argv;
	return process_check(&copy, NULL, error) &&
	       g_file_set_contents(
		       makefile,
		       "include $(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)/Makefile\n", -1,
		       error);
}

/* A file at the top of an entry is one whose loss the cache notices. */
static bool link_to_top(const char *dir, const char *file, const char *name, GError **error)
{
	g_autofree char *from = g_build_filename(dir, BUILD_DIR, file, NULL);
	g_autofree char *to = g_build_filename(dir, name, NULL);

	return !link(from, to) || fail_errno(error, STATUS_UNTESTABLE, "cannot keep %s", from);
}

static bool write_headers_id(const struct build *build, const char *dir, GError **error)
{
	static const char *const inputs[] = { ".config", "Module.symvers",
					      "certs/signing_key.x509" };
	g_autoptr(GChecksum) key = g_checksum_copy(build->tree->headers_key);
	g_autofree char *path = g_build_filename(dir, "headers_id", NULL);
	g_autofree char *id = NULL;

	recipe_add_to_key(build->recipe, key);
	for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
		g_autofree char *input = existing_path("%s/" BUILD_DIR "/%s", dir, inputs[i]);

		if (input && !key_add_content(key, input, error))
			return false;
	}
	id = key_finish(key);
	return g_file_set_contents(path, id, -1, error);
}

static bool label(const struct build *build, const char *dir, GError **error)
{
	const struct kernel *kernel = build->kernel;
	g_autofree char *text =
		g_strdup_printf("%s (%s, %s%s%s)",
				build->can_change ? kernel->source_dir : kernel->name,
				build->recipe->profile->name, kernel->arch->name,
				g_hash_table_size(build->recipe->users) ? ", --config" : "",
				build->builtins ? ", modules built in" : "");

	return usage_label(dir, text, error);
}

static bool keep_result(const struct build *build, const struct kbuild *kbuild, const char *dir,
			GError **error)
{
	g_autofree char *install_path = g_strconcat("INSTALL_MOD_PATH=", dir, NULL);
	g_autofree char *output = g_build_filename(dir, BUILD_DIR, NULL);
	g_autofree char *links = g_path_get_dirname(output);
	const char *image = build->request->arch->image;

	return kbuild_make(kbuild, ARGV(install_path, "modules_install"), error) &&
	       tree_link(build->tree, links, error) && copy_output(kbuild, image, output, error) &&
	       link_to_top(dir, image, "image", error) &&
	       link_to_top(dir, "vmlinux", "vmlinux", error) &&
	       link_to_top(dir, ".config", "config", error) &&
	       link_to_top(dir, "include/config/kernel.release", "release", error) &&
	       write_headers_id(build, dir, error) && label(build, dir, error);
}

/* Edits of a source or of a fragment stay in one workspace, where they cost least. */
static char *workspace_name(const struct build *build, const char *source_dir, const char *profile,
			    const char *const *fragments)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *digest = NULL;

	key_add(key, "%s", source_dir);
	key_add_strings(key, (const char *const *)build->recipe->make_args);
	for (; fragments && *fragments; fragments++) {
		g_autofree char *name = g_path_get_basename(*fragments);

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

	return kbuild_open(kbuild, ARGV(own, without_fragments, usual, originals), error) &&
	       (build->builtins || label(build, kbuild->workspace->path, error));
}

static bool compile(const struct build *build, const struct kbuild *kbuild, GError **error)
{
	g_autofree char *linked = existing_path("%s/vmlinux", kbuild->output);
	g_autofree char *image = g_path_get_basename(build->request->arch->image);
	const char *const *targets = ARGV(image, "modules");

	if (build->builtins && linked)
		progress_note("Linking modules into the kernel %s", kbuild->name);
	else
		progress_note("%s the kernel %s (%s, %s)%s", linked ? "Updating" : "Building",
			      kbuild->name, build->recipe->profile->name,
			      build->request->arch->name,
			      linked ? "" : "; the first time takes minutes");
	if (!kbuild_configure(kbuild, error))
		return false;
	return build->builtins ? builtins_make(build->builtins, kbuild, targets, error) :
				 kbuild_make(kbuild, targets, error);
}

static bool scan(struct build *build, GError **error)
{
	if (!build->tree)
		build->tree = tree_scan(build->kernel->source_dir, error);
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

	if (!scan(build, error))
		return false;
	kbuild.tree = build->tree;
	ok = open_workspace(build, &kbuild, error) && compile(build, &kbuild, error) &&
	     keep_result(build, &kbuild, dir, error);
	kbuild_close(&kbuild);
	usage_has_grown();
	return ok;
}

static char *read_line(const char *dir, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, error) ? g_strchomp(text) : NULL;
}

/* Modules are compiled against @plain in any case, so that both forms share them. */
static bool describe(struct kernel *kernel, const struct recipe *recipe, const char *plain,
		     const char *dir, GError **error)
{
	kernel->release = read_line(dir, "release", error);
	kernel->headers_id = kernel->release ? read_line(plain, "headers_id", error) : NULL;
	if (!kernel->headers_id)
		return false;
	kernel->id = g_path_get_basename(dir);
	kernel->profile = g_strdup(recipe->profile->name);
	kernel->image = g_build_filename(dir, "image", NULL);
	kernel->vmlinux = g_build_filename(dir, "vmlinux", NULL);
	kernel->config_path = g_build_filename(dir, "config", NULL);
	kernel->build_dir = g_build_filename(plain, BUILD_DIR, NULL);
	kernel->output_dir = g_build_filename(dir, BUILD_DIR, NULL);
	kernel->make_args = g_strdupv(recipe->make_args);
	kernel->modules_dir = existing_path("%s/lib/modules/%s", dir, kernel->release);
	kernel->signing_key = existing_path("%s/certs/signing_key.pem", kernel->output_dir);
	return true;
}

static bool fail_unbuilt(const struct kernel *kernel, GError **error)
{
	if (error && *error)
		return false;
	return fail(error, STATUS_UNTESTABLE,
		    "%s is not built yet\n`modlab kernel build` with the same options builds it.",
		    kernel->name);
}

static const char *get_result(struct build *build, GError **error)
{
	cache_fill_fn fill = build->request->cached_only ? NULL : fill_result;
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add(key, "%d %s", REVISION, build->kernel->source_dir);
	if (build->can_change)
		key_add_data(key, build->tree->listing->str, build->tree->listing->len);
	recipe_add_to_key(build->recipe, key);
	if (build->builtins)
		builtins_add_to_key(build->builtins, key);
	name = key_finish(key);
	return kernel_hold(build->kernel, cache_get("kernel", name, fill, build, error));
}

static bool build_both_forms(struct build *build, GError **error)
{
	g_autoptr(GPtrArray) builtins = builtins_read(build->request, error);
	const char *plain = builtins ? get_result(build, error) : NULL;
	const char *dir = plain;

	if (plain && builtins->len) {
		build->builtins = builtins;
		dir = get_result(build, error);
	}
	return dir ? describe(build->kernel, build->recipe, plain, dir, error) :
		     fail_unbuilt(build->kernel, error);
}

/* Builds kernel->source_dir, which is the user's if it @can_change. */
static bool build_source(struct kernel *kernel, const struct kernel_request *request,
			 bool can_change, GError **error)
{
	g_autoptr(kernel_recipe) recipe = recipe_new(request, error);
	struct build build = {
		.kernel = kernel,
		.request = request,
		.recipe = recipe,
		.can_change = can_change,
	};
	bool ok = recipe && (!can_change || scan(&build, error)) && build_both_forms(&build, error);

	tree_free(build.tree);
	return ok;
}

bool build_tree(struct kernel *kernel, const struct kernel_request *request, const char *path,
		GError **error)
{
	g_autofree char *built = existing_path("%s/%s", path, request->arch->image);

	if (built)
		progress_note("Not using the build inside %s; --kernel %s/vmlinux would",
			      kernel->name, path);
	kernel->source_dir = g_strdup(path);
	return build_source(kernel, request, true, error);
}

static bool build_unpacked(struct kernel *kernel, const struct kernel_request *request,
			   const char *tarball, const char *name, GError **error)
{
	const char *dir =
		kernel_hold(kernel, source_unpack(tarball, name, request->cached_only, error));

	if (!dir)
		return fail_unbuilt(kernel, error);
	kernel->source_dir = g_build_filename(dir, SOURCE_DIR, NULL);
	return build_source(kernel, request, false, error);
}

bool build_tarball(struct kernel *kernel, const struct kernel_request *request, const char *path,
		   GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	key_add_stat(key, path);
	name = key_finish(key);
	return build_unpacked(kernel, request, path, name, error);
}

bool build_lab(struct kernel *kernel, const struct kernel_request *request, const char *series,
	       GError **error)
{
	g_autofree char *tarball = NULL;
	const char *package =
		kernel_hold(kernel, source_package(series, request->cached_only, &tarball, error));

	return package &&
	       build_unpacked(kernel, request, tarball, strrchr(package, '/') + 1, error);
}
