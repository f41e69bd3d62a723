// SPDX-License-Identifier: GPL-2.0
/*
 * A cache entry holds the files of one request as the guest will see them. While depmod runs,
 * links stand in for the modules that the guest has already.
 */
#include "scripts/lib/staging/stage.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/staging/plan.h"

#define STAGE_FORMAT 2

struct staging {
	const struct kernel *kernel;
	const struct stage_request *request;
	const struct fileset *present;
	const char *root; /* the cache entry */
	char *guest_dir; /* /lib/modules/RELEASE */
};

/* What Kbuild leaves for depmod and modprobe, besides the modules. */
static const char *const kbuild_lists[] = {
	"modules.builtin",
	"modules.builtin.modinfo",
	"modules.order",
};

static char *guest_dir(const struct kernel *kernel)
{
	return g_build_filename("/lib/modules", kernel->release, NULL);
}

static char *host_path(const struct staging *staging, const char *relative)
{
	return g_build_filename(staging->root, staging->guest_dir, relative, NULL);
}

/* The host file behind @dir/@relative in a guest that has @files, or NULL. */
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

	return fs_make_dir(parent, error) &&
	       g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644,
					error);
}

static const char *present_source(const struct staging *staging, const struct staged_module *module)
{
	if (module->origin == ORIGIN_USER)
		return NULL;
	return find_source(staging->present, staging->guest_dir, module->place);
}

static bool write_modules(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	g_autoptr(GPtrArray) strip = g_ptr_array_new_null_terminated(2, g_free, TRUE);
	const char *prefix = apt_toolchain_prefix(staging->kernel->arch, TOOLCHAIN_GCC_ANY, error);

	if (!prefix)
		return false;
	g_ptr_array_add(strip, g_strconcat(prefix, "strip", NULL));
	g_ptr_array_add(strip, g_strdup("--strip-debug"));
	for (guint i = 0; i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];
		g_autofree char *path = host_path(staging, module->place);
		const char *present = present_source(staging, module);
		size_t size = g_bytes_get_size(module->ko->image);
		bool is_signed = size > module->ko->size;

		if (present ? !fs_make_link(present, path, error) :
			      !write_file(path, module->ko->data, size, error))
			return false;
		if (!present && module->origin == ORIGIN_LAB && !is_signed)
			g_ptr_array_add(strip, g_steal_pointer(&path));
	}
	return strip->len == 2 ||
	       process_check(&(struct process){ .argv = (const char **)strip->pdata }, NULL, error);
}

static bool write_kbuild_lists(const struct staging *staging, GError **error)
{
	const char *dir = staging->kernel->modules_dir;

	for (size_t i = 0; i < G_N_ELEMENTS(kbuild_lists); i++) {
		g_autofree char *from = dir ? g_build_filename(dir, kbuild_lists[i], NULL) : NULL;
		g_autofree char *to = host_path(staging, kbuild_lists[i]);
		g_autofree char *content = NULL;
		size_t size = 0;

		if (from)
			g_file_get_contents(from, &content, &size, NULL);
		if (!write_file(to, content ?: "", size, error))
			return false;
	}
	return true;
}

/* Maps the place of each module in modules.dep to those it needs, the last to be loaded first. */
static GHashTable *read_modules_dep(const char *path, GError **error)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	GHashTable *needs;

	if (!g_file_get_contents(path, &text, NULL, error))
		return NULL;
	needs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		char *colon = strchr(*line, ':');

		if (colon)
			g_hash_table_insert(needs, g_strndup(*line, colon - *line),
					    g_strsplit(g_strstrip(colon + 1), " ", -1));
	}
	return needs;
}

/* depmod passes over a file that it cannot read, and still exits with 0. */
static bool run_depmod(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	const struct process depmod = {
		.argv = ARGV("depmod", "--config", "/dev/null", "--basedir", staging->root,
			     staging->kernel->release),
		.merge_stderr = true,
	};
	g_autofree char *index = host_path(staging, "modules.dep");
	g_auto(process_result) result = {};
	g_autoptr(GHashTable) indexed = NULL;

	if (!process_run(&depmod, &result, error))
		return false;
	if (result.status)
		return fail(error,
			    strstr(result.out->str, "cycle") ? STATUS_FAILED : STATUS_UNTESTABLE,
			    "the modules cannot be indexed:\n%s", result.out->str);
	indexed = read_modules_dep(index, error);
	for (guint i = 0; indexed && i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];

		if (!g_hash_table_contains(indexed, module->place))
			return fail(
				error, STATUS_UNTESTABLE,
				"depmod left %s out of its index, so modprobe would miss it\n%s",
				module->ko->path, result.out->str);
	}
	return indexed;
}

static bool same_content(const char *a, const char *b)
{
	g_autoptr(GMappedFile) first = g_mapped_file_new(a, FALSE, NULL);
	g_autoptr(GMappedFile) second = g_mapped_file_new(b, FALSE, NULL);
	g_autoptr(GBytes) first_bytes = first ? g_mapped_file_get_bytes(first) : NULL;
	g_autoptr(GBytes) second_bytes = second ? g_mapped_file_get_bytes(second) : NULL;

	return first && second && g_bytes_equal(first_bytes, second_bytes);
}

/* Removes the stand-ins, and the indexes that came out as they were. */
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

/* Lets insmod find a module by the name of the user's file too. */
static bool link_file_names(const struct staging *staging, const GPtrArray *plan, GError **error)
{
	for (guint i = 0; i < plan->len; i++) {
		const struct staged_module *module = plan->pdata[i];
		g_autofree char *name = g_path_get_basename(module->ko->path);
		g_autofree char *target = g_path_get_basename(module->place);
		g_autofree char *path = NULL;

		if (module->origin != ORIGIN_USER || !g_str_has_prefix(module->place, STAGE_EXTRA))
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

static void add_once(GPtrArray *paths, const char *dir, const char *place)
{
	g_autofree char *path = g_build_filename(dir, place, NULL);

	if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
		g_ptr_array_add(paths, g_steal_pointer(&path));
}

static void add_with_needs(GPtrArray *paths, const char *dir, GHashTable *index, const char *name)
{
	GHashTableIter iter;
	char **needs;
	char *place;

	g_hash_table_iter_init(&iter, index);
	while (g_hash_table_iter_next(&iter, (void **)&place, (void **)&needs)) {
		g_autofree char *candidate = ko_name_from_path(place);

		if (!g_str_equal(candidate, name))
			continue;
		for (guint i = g_strv_length(needs); i--;)
			add_once(paths, dir, needs[i]);
		add_once(paths, dir, place);
	}
}

bool staging_load_order(const struct kernel *kernel, const struct fileset *files,
			const char *const *names, GPtrArray *paths, GError **error)
{
	g_autofree char *dir = guest_dir(kernel);
	g_autoptr(GHashTable) index = NULL;

	if (!*names)
		return true;
	index = read_modules_dep(find_source(files, dir, "modules.dep"), error);
	for (; index && *names; names++)
		add_with_needs(paths, dir, index, *names);
	return index;
}
