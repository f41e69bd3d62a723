// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/kernel/result.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/kernel/private.h"

#define BUILD_DIR "tree/" TREE_OUTPUT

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
	g_auto(args) argv = {};
	g_autofree char *makefile = g_build_filename(to, "Makefile", NULL);
	g_autofree char *text = kernel_output_makefile("$(KBUILD_OUTPUT)/..");
	struct process copy = { .cwd = kbuild->output };

	if (!names || !fs_make_dir(to, error))
		return false;
	args_add(&argv, "cp", "--archive", "--parents", "--reflink=auto", "--target-directory", to,
		 image);
	for (guint i = 0; i < names->len; i++)
		if (is_kept(names->pdata[i]))
			args_add(&argv, names->pdata[i]);
	copy.argv = argv.words;
	if (!process_check(&copy, NULL, error))
		return false;
	return g_file_set_contents(makefile, text, -1, error);
}

/* The cache checks the files at the top of an entry at every use, so these are linked there. */
static bool link_to_top(const char *dir, const char *file, const char *name, GError **error)
{
	g_autofree char *from = g_build_filename(dir, BUILD_DIR, file, NULL);
	g_autofree char *to = g_build_filename(dir, name, NULL);

	return !link(from, to) || fail_errno(error, STATUS_UNTESTABLE, "cannot keep %s", from);
}

static bool write_headers_id(const struct kbuild *kbuild, const char *dir, GError **error)
{
	static const char *const inputs[] = { ".config", "Module.symvers",
					      "certs/signing_key.x509" };
	g_autoptr(GChecksum) key = g_checksum_copy(kbuild->tree->headers_key);
	g_autofree char *path = g_build_filename(dir, "headers_id", NULL);
	g_autofree char *id = NULL;

	kernel_recipe_add_to_key(kbuild->recipe, key);
	for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
		g_autofree char *input =
			kernel_existing_path("%s/" BUILD_DIR "/%s", dir, inputs[i]);

		if (input && !key_add_content(key, input, error))
			return false;
	}
	id = key_finish(key);
	return g_file_set_contents(path, id, -1, error);
}

bool kernel_result_keep(const struct kbuild *kbuild, const struct arch *arch, const char *dir,
			GError **error)
{
	g_autofree char *install_path = g_strconcat("INSTALL_MOD_PATH=", dir, NULL);
	g_autofree char *output = g_build_filename(dir, BUILD_DIR, NULL);
	g_autofree char *links = g_path_get_dirname(output);

	if (!kernel_kbuild_make(kbuild, ARGV(install_path, "modules_install"), error))
		return false;
	if (!kernel_tree_link(kbuild->tree, links, error))
		return false;
	if (!copy_output(kbuild, arch->image, output, error))
		return false;
	if (!link_to_top(dir, arch->image, "image", error))
		return false;
	if (!link_to_top(dir, "vmlinux", "vmlinux", error))
		return false;
	if (!link_to_top(dir, ".config", "config", error))
		return false;
	if (!link_to_top(dir, "include/config/kernel.release", "release", error))
		return false;
	return write_headers_id(kbuild, dir, error);
}

static char *read_text(const char *dir, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, error) ? g_strchomp(text) : NULL;
}

bool kernel_result_has_lab_exports(const char *dir)
{
	g_autofree char *symvers = read_text(dir, BUILD_DIR "/Module.symvers", NULL);

	return symvers && strstr(symvers, "\tmodlab_");
}

bool kernel_result_describe(struct kernel *kernel, const struct recipe *recipe, const char *dir,
			    const char *for_modules, GError **error)
{
	g_autofree char *name = g_path_get_basename(dir);

	kernel->release = read_text(dir, "release", error);
	kernel->private->headers_id =
		kernel->release ? read_text(for_modules, "headers_id", error) : NULL;
	if (!kernel->private->headers_id)
		return false;
	/* An entry that was evicted and built again may have another signing key. */
	kernel->id = g_strdup_printf("%s-%.8s", name, kernel->private->headers_id);
	kernel->profile = g_strdup(recipe->profile->name);
	kernel->image = g_build_filename(dir, "image", NULL);
	kernel->vmlinux = g_build_filename(dir, "vmlinux", NULL);
	kernel->config_path = g_build_filename(dir, "config", NULL);
	kernel->build_dir = g_build_filename(for_modules, BUILD_DIR, NULL);
	kernel->output_dir = g_build_filename(dir, BUILD_DIR, NULL);
	/* Module builds have their own use for KCFLAGS. */
	kernel->make_args = g_environ_unsetenv(g_strdupv(recipe->make_args), "KCFLAGS");
	kernel->compiler = g_strdup(recipe->compiler);
	kernel->modules_dir = kernel_existing_path("%s/lib/modules/%s", dir, kernel->release);
	kernel->signing_key = kernel_existing_path("%s/certs/signing_key.pem", kernel->output_dir);
	return true;
}
