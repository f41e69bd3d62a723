// SPDX-License-Identifier: GPL-2.0
#include "scripts/autoload/offline.h"

#include <string.h>

#include "scripts/base/fs.h"
#include "scripts/base/progress.h"
#include "scripts/kernel/module.h"
#include "scripts/lab/userspace.h"

/* Of two files of one name, modprobe reads only the first. */
static const char *const config_dirs[] = { "/etc/modprobe.d", "/run/modprobe.d",
					   "/usr/local/lib/modprobe.d", "/lib/modprobe.d",
					   "/usr/lib/modprobe.d" };

struct offline {
	const struct kernel *kernel;
	struct module_index *index;
	GPtrArray *builds;
	GPtrArray *expected;
	GPtrArray *unindexed; /* of struct ko; NULL until a lookup has failed */
};

/* The root that has @modules_dir as its [/usr]/lib/modules/RELEASE, or NULL. */
static char *root_of(const char *modules_dir)
{
	const char *end = modules_dir ? g_strrstr(modules_dir, "/lib/modules/") : NULL;
	char *root = end ? g_strndup(modules_dir, end - modules_dir) : NULL;

	if (root && g_str_has_suffix(root, "/usr"))
		root[strlen(root) - strlen("/usr")] = '\0';
	return root;
}

static void add_root_config(const char *root, struct fileset *files)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; root && i < G_N_ELEMENTS(config_dirs); i++) {
		g_autofree char *dir = g_strconcat(root, config_dirs[i], NULL);
		g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);

		for (guint j = 0; names && j < names->len; j++) {
			g_autofree char *path = g_build_filename(dir, names->pdata[j], NULL);

			if (g_hash_table_add(seen, g_strdup(names->pdata[j])) &&
			    g_file_test(path, G_FILE_TEST_IS_REGULAR))
				fileset_add_file(files, path, 0644, path);
		}
	}
}

static bool add_config(struct offline *offline, const struct options *options, GError **error)
{
	g_autofree char *root = root_of(offline->kernel->modules_dir);
	g_autoptr(fileset) files = fileset_new();

	add_root_config(root, files);
	if (!userspace_add_user_files(userspace_find("udev", NULL), options, files, error))
		return false;
	module_index_add_guest(offline->index, files);
	module_index_add_cmdline(offline->index, options->append);
	return true;
}

static bool add_expected(struct offline *offline, const struct options *options, GError **error)
{
	if (!options->modules)
		return true;
	offline->builds = module_build_all(offline->kernel, options->modules, NULL, error);
	for (guint i = 0; offline->builds && i < offline->builds->len; i++) {
		const struct module_build *build = offline->builds->pdata[i];

		for (guint j = 0; j < build->files->len; j++) {
			g_autoptr(ko_file) ko = ko_open(build->files->pdata[j], error);

			if (!ko || !ko_check_module(ko, error))
				return false;
			module_index_add_module(offline->index, ko);
			g_ptr_array_add(offline->expected, g_steal_pointer(&ko));
		}
	}
	return offline->builds;
}

struct offline *offline_new(const struct kernel *kernel, const struct options *options,
			    GError **error)
{
	g_autoptr(offline_lookup) offline = g_new0(struct offline, 1);

	offline->kernel = kernel;
	offline->index = module_index_new();
	offline->expected = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	module_index_add_dir(offline->index, kernel->modules_dir);
	if (!add_config(offline, options, error) || !add_expected(offline, options, error))
		return NULL;
	return g_steal_pointer(&offline);
}

void offline_free(struct offline *offline)
{
	if (!offline)
		return;
	module_index_free(offline->index);
	g_ptr_array_unref(offline->expected);
	g_clear_pointer(&offline->builds, g_ptr_array_unref);
	g_clear_pointer(&offline->unindexed, g_ptr_array_unref);
	g_free(offline);
}

const struct module_index *offline_index(const struct offline *offline)
{
	return offline->index;
}

static gint64 modified_at(const char *path)
{
	struct stat info;

	return stat(path, &info) ?
		       0 :
		       info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000;
}

/* The modules that depmod has not seen, or not in their present form. */
static GPtrArray *find_unindexed(const struct offline *offline)
{
	const char *dir = offline->kernel->modules_dir;
	GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	g_autofree char *index = dir ? g_build_filename(dir, "modules.alias", NULL) : NULL;
	g_autoptr(GPtrArray) names = dir ? fs_list_tree(dir, NULL) : NULL;
	gint64 indexed_at = index ? modified_at(index) : 0;

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *name = ko_name_from_path(path);
		const struct indexed_module *known =
			g_hash_table_lookup(offline->index->modules, name);
		struct ko *ko;

		if (!ko_is_module_path(path) ||
		    (known && g_str_equal(known->path, path) && modified_at(path) <= indexed_at))
			continue;
		progress_update("reading %s, which is newer than the index", name);
		ko = ko_open(path, NULL);
		if (ko)
			g_ptr_array_add(found, ko);
	}
	progress_done();
	return found;
}

struct answer *offline_answer(struct offline *offline, const char *modalias)
{
	const struct lookup lookup = { modalias, NULL, offline->index, offline->expected };
	struct answer *answer = g_new0(struct answer, 1);

	answer->modalias = g_strdup(modalias);
	answer->matches = module_index_lookup(offline->index, modalias);
	if (!answer->matches->len && !offline->expected->len) {
		offline->unindexed = offline->unindexed ?: find_unindexed(offline);
		for (guint i = 0; !answer->diagnosis && i < offline->unindexed->len; i++)
			answer->diagnosis =
				diagnose_stale_index(offline->unindexed->pdata[i], modalias);
	}
	answer->diagnosis = answer->diagnosis ?: diagnose_lookup(&lookup);
	return answer;
}

void answer_free(struct answer *answer)
{
	g_free(answer->modalias);
	g_ptr_array_unref(answer->matches);
	diagnosis_free(answer->diagnosis);
	g_free(answer);
}
