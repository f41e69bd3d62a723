// SPDX-License-Identifier: GPL-2.0
/*
 * A cache entry holds the files of one request as the guest will see them. While depmod runs,
 * the entry also has symbolic links to the modules that the guest has already.
 */
#include "scripts/lib/staging/stage.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/ko/depmod.h"
#include "scripts/lib/staging/plan.h"

#define STAGE_FORMAT 2

struct staging {
	const struct kernel *kernel;
	const struct stage_request *request;
	const struct fileset *present;
	const char *root; /* the folder of the cache entry */
	char *guest_dir; /* /lib/modules/RELEASE */
};

static char *guest_dir(const struct kernel *kernel)
{
	return g_build_filename("/lib/modules", kernel->release, NULL);
}

static char *host_path(const struct staging *staging, const char *relative)
{
	return g_build_filename(staging->root, staging->guest_dir, relative, NULL);
}

/* Returns the host file that @files provides as @dir/@relative, or NULL. */
static const char *find_source(const struct fileset *files, const char *dir, const char *relative)
{
	g_autofree char *path = g_build_filename(dir, relative, NULL);

	for (guint i = files ? files->files->len : 0; i--;) {
		const struct fileset_file *file = files->files->pdata[i];

		if (g_str_equal(file->path, path))
			return file->source;
	}
	return NULL;
}

static bool write_file(const char *path, const void *data, size_t size, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (!fs_make_dir(parent, error))
		return false;
	return g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644,
					error);
}

/* modlab's own modules lose their debug information, unless that would break their signature. */
static bool write_modules(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	g_auto(args) strip = {};
	const char *prefix = apt_toolchain_prefix(staging->kernel->arch, TOOLCHAIN_GCC_ANY, error);

	if (!prefix)
		return false;
	args_add_printf(&strip, "%sstrip", prefix);
	args_add(&strip, "--strip-debug");
	for (guint i = 0; i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];
		g_autofree char *path = host_path(staging, module->guest_path);
		const char *present =
			find_source(staging->present, staging->guest_dir, module->guest_path);
		size_t size = g_bytes_get_size(module->ko->image);
		bool is_signed = size > module->ko->size;

		if (present && module->origin != ORIGIN_USER) {
			if (!fs_make_link(present, path, error))
				return false;
			continue;
		}
		if (!write_file(path, module->ko->data, size, error))
			return false;
		if (module->origin == ORIGIN_LAB && !is_signed)
			args_add(&strip, path);
	}
	return strip.count == 2 ||
	       process_check(&(struct process){ .argv = strip.words }, NULL, error);
}

/* depmod and modprobe need these files of Kbuild's. A missing one is written empty. */
static bool write_kbuild_lists(const struct staging *staging, GError **error)
{
	const char *const *names =
		ARGV("modules.builtin", "modules.builtin.modinfo", "modules.order");

	for (; *names; names++) {
		g_autofree char *path = host_path(staging, *names);
		g_auto(ko_depmod) list = {};

		ko_depmod_open_optional(&list, staging->kernel->modules_dir, *names);
		if (!write_file(path, list.text ?: "", list.size, error))
			return false;
	}
	return true;
}

/* depmod skips a file that it cannot read, and still exits with 0. */
static bool run_depmod(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	const struct process depmod = {
		.argv = ARGV("depmod", "--config", "/dev/null", "--basedir", staging->root,
			     staging->kernel->release),
		.merge_stderr = true,
	};
	g_autofree char *index = host_path(staging, "modules.dep");
	g_auto(process_result) result = {};
	g_autoptr(GHashTable) indexed = g_hash_table_new(g_str_hash, g_str_equal);
	g_auto(ko_depmod) reader = {};

	if (!process_run(&depmod, &result, error))
		return false;
	if (result.status)
		return fail(error,
			    strstr(result.out->str, "cycle") ? STATUS_FAILED : STATUS_UNTESTABLE,
			    "the modules cannot be indexed:\n%s", result.out->str);
	if (!ko_depmod_open(&reader, index, error))
		return false;
	for (struct ko_depmod_module line; ko_depmod_next_module(&reader, &line);)
		g_hash_table_add(indexed, (char *)line.path);
	for (guint i = 0; i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];

		if (!g_hash_table_contains(indexed, module->guest_path))
			return fail(
				error, STATUS_UNTESTABLE,
				"depmod left %s out of its index, so modprobe would miss it\n%s",
				module->ko->path, result.out->str);
	}
	return true;
}

static bool same_content(const char *a, const char *b)
{
	g_autoptr(GMappedFile) first = g_mapped_file_new(a, FALSE, NULL);
	g_autoptr(GMappedFile) second = g_mapped_file_new(b, FALSE, NULL);
	g_autoptr(GBytes) first_bytes = first ? g_mapped_file_get_bytes(first) : NULL;
	g_autoptr(GBytes) second_bytes = second ? g_mapped_file_get_bytes(second) : NULL;

	return first && second && g_bytes_equal(first_bytes, second_bytes);
}

/* Removes what the guest has already: the linked modules, and the indexes that have not changed. */
static bool drop_present(const struct staging *staging, GError **error)
{
	g_autofree char *dir = host_path(staging, "");
	g_autoptr(GPtrArray) names = fs_list_tree(dir, error);

	for (guint i = 0; names && i < names->len; i++) {
		const char *present =
			find_source(staging->present, staging->guest_dir, names->pdata[i]);
		g_autofree char *path = host_path(staging, names->pdata[i]);

		if (present &&
		    (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || same_content(present, path)))
			unlink(path);
	}
	return names;
}

/* If a user's file is not named after its module, a link lets insmod find it by either name. */
static bool link_file_names(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	for (guint i = 0; i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];
		g_autofree char *name = g_path_get_basename(module->ko->path);
		g_autofree char *target = g_path_get_basename(module->guest_path);
		g_autofree char *path = NULL;

		if (module->origin != ORIGIN_USER ||
		    !g_str_has_prefix(module->guest_path, STAGE_EXTRA))
			continue;
		staging_drop_compression(name);
		path = g_build_filename(staging->root, staging->guest_dir, STAGE_EXTRA, name, NULL);
		if (!g_str_equal(name, target) && !g_file_test(path, G_FILE_TEST_EXISTS) &&
		    !fs_make_link(target, path, error))
			return false;
	}
	return true;
}

static bool fill(const char *dir, void *data, GError **error)
{
	struct staging *staging = data;
	g_autoptr(GPtrArray) plan = staging_plan(staging->kernel, staging->request, error);

	staging->root = dir;
	if (!plan || !write_modules(staging, plan, error))
		return false;
	if (!write_kbuild_lists(staging, error))
		return false;
	if (!run_depmod(staging, plan, error))
		return false;
	if (!drop_present(staging, error))
		return false;
	return link_file_names(staging, plan, error);
}

static char *staging_key(const struct staging *staging, GError **error)
{
	const struct stage_request *request = staging->request;
	g_autofree char *index =
		g_build_filename(staging->kernel->modules_dir ?: "/", "modules.dep", NULL);
	g_autoptr(GChecksum) key = key_new();

	key_add(key, "%d %s %d", STAGE_FORMAT, staging->kernel->id, !!staging->present);
	key_add_stat(key, index);
	key_add_strings(key, request->kernel_names);
	for (const char *const *file = request->lab_files; file && *file; file++)
		key_add_stat(key, *file);
	for (const char *const *file = request->user_files; file && *file; file++) {
		key_add(key, "%s", basename(*file));
		if (staging_is_kernel_file(staging->kernel, *file)) {
			key_add_stat(key, *file);
		} else if (!key_add_content(key, *file, error)) {
			fail_as(error, STATUS_USAGE);
			return NULL;
		}
	}
	return key_finish(key);
}

bool staging_add_modules(const struct kernel *kernel, const struct stage_request *request,
			 const struct fileset *present, struct fileset *files, GError **error)
{
	g_autofree char *dir = guest_dir(kernel);
	struct staging staging = {
		.kernel = kernel,
		.request = request,
		.present = present,
		.guest_dir = dir,
	};
	g_autofree char *key = staging_key(&staging, error);
	struct cache_entry *entry = key ? cache_get("stage", key, fill, &staging, error) : NULL;
	g_autofree char *extra = g_build_filename(dir, STAGE_EXTRA, NULL);
	g_autofree char *tree = NULL;

	if (!entry)
		return false;
	fileset_hold(files, entry);
	if (!present)
		fileset_add_link(files, STAGE_DIR, extra);
	tree = g_build_filename(entry->path, dir, NULL);
	return fileset_add_tree(files, dir, tree, error);
}

bool staging_load_order(const struct kernel *kernel, const struct fileset *files,
			const char *const *names, struct args *paths, GError **error)
{
	g_autofree char *dir = guest_dir(kernel);
	g_auto(ko_depmod) reader = {};

	if (!names)
		return true;
	if (!ko_depmod_open(&reader, find_source(files, dir, "modules.dep"), error))
		return false;
	for (struct ko_depmod_module module; ko_depmod_next_module(&reader, &module);) {
		g_autofree char *name = ko_name_from_path(module.path);

		if (!g_strv_contains(names, name))
			continue;
		for (size_t i = 0; i < module.need_count; i++)
			args_add_printf(paths, "%s/%s", dir, module.needs[i]);
		args_add_printf(paths, "%s/%s", dir, module.path);
	}
	return true;
}
