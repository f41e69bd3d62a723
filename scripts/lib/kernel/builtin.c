// SPDX-License-Identifier: GPL-2.0
/*
 * Each folder is copied into the workspace, and appears as virt/modlab/NAME both among the links
 * and in the output. Its objects so land beside its sources, as they do with `make M=`, which is
 * what its makefiles expect. virt/ is small, is linked after drivers/, and is in every version.
 */
#include "scripts/lib/kernel/builtin.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/modsource/copy.h"
#include "scripts/lib/modsource/plan.h"

#define MOUNT_POINT "virt/modlab"

/* Our makefiles say obj-$(MODLAB_FORM) for all that can be built in. */
#define OUR_ENDING "\nobj-m :=\n"
#define USERS_ENDING "\nobj-y += $(obj-m)\nobj-m :=\n"

/* How makefiles name their folder when they count on `make M=`. */
#define OWN_FOLDER "\\$[({](CURDIR|KBUILD_EXTMOD|M|PWD)[)}]"

/* In the order of linking. */
static const char *const lab_sets[] = { "demo", "builtin", "probe" };

struct builtin {
	char *name;
	struct module_source *source;
	bool is_ours;
};

static void free_builtin(void *data)
{
	struct builtin *builtin = data;

	g_free(builtin->name);
	modsource_free(builtin->source);
	g_free(builtin);
}

/* The folder's own name, as far as Kbuild can take it and no other has it. */
static char *choose_name(const GPtrArray *builtins, const char *dir)
{
	g_autofree char *base = g_path_get_basename(dir);

	g_strcanon(base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
	for (guint i = 0; i < builtins->len; i++)
		if (g_str_equal(base, ((struct builtin *)builtins->pdata[i])->name))
			return g_strdup_printf("%s-%u", base, builtins->len);
	return g_steal_pointer(&base);
}

static bool add_builtin(GPtrArray *builtins, const char *path, bool is_ours, GError **error)
{
	g_autoptr(module_source) source = NULL;
	g_autofree char *folder = NULL;
	struct builtin *builtin;

	if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !g_str_has_suffix(path, ".c"))
		return fail(error, STATUS_USAGE,
			    "%s is no folder or .c file\n--builtin takes a module's source.", path);
	source = modsource_read(path, false, error);
	if (!source)
		return false;
	if (!modsource_text(source, "Kbuild") && !modsource_text(source, "Makefile"))
		return fail(
			error, STATUS_USAGE,
			"%s has no Kbuild file or Makefile\nName the folder that has one, or a single .c file.",
			path);
	builtin = g_new(struct builtin, 1);
	builtin->name = choose_name(builtins, source->dir);
	builtin->is_ours = is_ours;
	folder = g_strconcat("$(srctree)/" MOUNT_POINT "/", builtin->name, NULL);
	modsource_edit_makefiles(source, OWN_FOLDER, folder);
	modsource_edit_makefiles(source, "\\z", is_ours ? OUR_ENDING : USERS_ENDING);
	builtin->source = g_steal_pointer(&source);
	g_ptr_array_add(builtins, builtin);
	return true;
}

GPtrArray *kernel_builtins_read(const struct kernel_request *request, GError **error)
{
	g_autoptr(GPtrArray) builtins = g_ptr_array_new_with_free_func(free_builtin);
	g_autofree char *modules = fs_data_path("modules");

	for (size_t i = 0; request->builtin_lab && i < G_N_ELEMENTS(lab_sets); i++) {
		g_autofree char *dir = g_build_filename(modules, lab_sets[i], NULL);

		if (!add_builtin(builtins, dir, true, error))
			return NULL;
	}
	for (const char *const *dir = request->builtin_dirs; dir && *dir; dir++)
		if (!add_builtin(builtins, *dir, false, error))
			return NULL;
	return g_steal_pointer(&builtins);
}

/* Kbuild reads the makefiles with the user's environment, and runs their $(shell ...) calls. */
static void add_surroundings_to_key(const struct module_source *source, GChecksum *key)
{
	g_autofree char *makefiles = modsource_makefiles(source);
	g_auto(GStrv) words = g_regex_split_simple("\\W+", makefiles, G_REGEX_RAW, 0);

	for (char **word = words; *word; word++)
		if (g_getenv(*word))
			key_add(key, "%s=%s", *word, g_getenv(*word));
	/* Nobody can know what such a makefile reads, so the kernel is linked again at every use. */
	if (modsource_plan_looks_outside(makefiles))
		key_add(key, "%" G_GINT64_FORMAT, g_get_real_time());
}

void kernel_builtins_add_to_key(const GPtrArray *builtins, GChecksum *key)
{
	for (guint i = 0; i < builtins->len; i++) {
		const struct builtin *builtin = builtins->pdata[i];

		key_add(key, "%s", builtin->name);
		modsource_add_to_key(builtin->source, key);
		if (!builtin->is_ours)
			add_surroundings_to_key(builtin->source, key);
	}
}

static char *copy_dir(const struct builtin *builtin, const struct kbuild *kbuild)
{
	return g_build_filename(kbuild->workspace->path, "builtin", builtin->name, NULL);
}

static bool mount_in(const char *tree, const char *name, const char *folder, GError **error)
{
	g_autofree char *link = g_build_filename(tree, MOUNT_POINT, name, NULL);

	if (!fs_remove_tree(link, error))
		return false;
	return fs_make_link(folder, link, error);
}

static bool stage(const GPtrArray *builtins, const struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = g_build_filename(kbuild->links, MOUNT_POINT, "Kbuild", NULL);
	g_autoptr(GString) makefile = g_string_new("export MODLAB_FORM := y\n");

	for (guint i = 0; i < builtins->len; i++) {
		const struct builtin *builtin = builtins->pdata[i];
		g_autofree char *copy = copy_dir(builtin, kbuild);
		g_autofree char *folder = g_build_filename(copy, builtin->source->place, NULL);

		if (!modsource_copy(builtin->source, copy, error))
			return false;
		if (!mount_in(kbuild->links, builtin->name, folder, error))
			return false;
		if (!mount_in(kbuild->output, builtin->name, folder, error))
			return false;
		g_string_append_printf(makefile, "obj-y += %s/\n", builtin->name);
	}
	if (!g_file_set_contents(path, makefile->str, -1, error))
		return false;
	return kernel_tree_extend_makefile(kbuild->links, "virt", "obj-y += modlab/\n", error);
}

static bool settle(const struct builtin *builtin, const struct kbuild *kbuild, GError **error)
{
	g_autofree char *copy = copy_dir(builtin, kbuild);
	g_autofree char *archive =
		g_build_filename(copy, builtin->source->place, "built-in.a", NULL);
	g_autofree char *members = NULL;

	/* A thin archive is text that names its members. */
	g_file_get_contents(archive, &members, NULL, NULL);
	if (!builtin->is_ours && (!members || !strstr(members, ".o/")))
		return fail(
			error, STATUS_USAGE,
			"%s has nothing to link in\nList a module in its Kbuild file or Makefile, as in `obj-m += name.o`.",
			builtin->source->path);
	return modsource_copy_mark_intact(builtin->source, copy, error);
}

/* Has the compiler's messages name the user's files instead of our copies. */
static void restore_paths(const GPtrArray *builtins, const struct kbuild *kbuild, GError *error)
{
	GString *message = g_string_new(error->message);

	for (guint i = 0; i < builtins->len; i++) {
		const struct builtin *builtin = builtins->pdata[i];
		g_autofree char *full =
			g_build_filename(kbuild->tree->dir, MOUNT_POINT, builtin->name, "/", NULL);
		g_autofree char *original = g_strconcat(builtin->source->dir, "/", NULL);

		g_string_replace(message, full, original, 0);
		g_string_replace(message, strstr(full, MOUNT_POINT), original, 0);
	}
	g_free(error->message);
	error->message = g_string_free(message, FALSE);
}

bool kernel_builtins_make(const GPtrArray *builtins, const struct kbuild *kbuild,
			  const char *const *args, GError **error)
{
	if (!stage(builtins, kbuild, error))
		return false;
	if (!kernel_kbuild_make(kbuild, args, error)) {
		if (error)
			restore_paths(builtins, kbuild, *error);
		return false;
	}
	for (guint i = 0; i < builtins->len; i++)
		if (!settle(builtins->pdata[i], kbuild, error))
			return false;
	return true;
}
