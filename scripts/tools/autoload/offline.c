// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/autoload/offline.h"

#include <stdlib.h>
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/autoload/obstacle.h"

/* Returns ROOT if @modules_dir is ROOT[/usr]/lib/modules/RELEASE, or else NULL. */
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
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);

	for (const char *const *place = lab_config_modprobe_dirs; root && *place; place++) {
		g_autofree char *dir = g_strconcat(root, *place, NULL);
		g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);
		char *real_dir = realpath(dir, NULL);

		/* /lib is often a link to /usr/lib. */
		if (!real_dir || !g_hash_table_add(seen, real_dir))
			continue;
		for (guint i = 0; names && i < names->len; i++) {
			g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

			/* A link to /dev/null hides a file of the same name. */
			if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
				fileset_add_file(files, path, 0644, path);
			else if (!g_file_test(path, G_FILE_TEST_IS_DIR))
				fileset_add_data(files, path, 0644, "", 0);
		}
	}
}

static bool add_config(struct offline_lookup *offline, const struct options *options,
		       GError **error)
{
	g_autofree char *root = root_of(offline->kernel->modules_dir);
	g_autoptr(fileset) user_files = fileset_new();
	g_autoptr(fileset) files = fileset_new();

	if (!lab_config_add_user_files(options, user_files, error))
		return false;
	add_root_config(root, files);
	fileset_add_all(files, user_files);
	autoload_index_add_guest(offline->index, files, options->append, MODPROBE_KMOD);
	offline->config_faults = lab_config_find_faults(files, options->append, MODPROBE_KMOD);
	return true;
}

static bool add_expected(struct offline_lookup *offline, const struct options *options,
			 GError **error)
{
	if (!options->modules)
		return true;
	offline->builds = modbuild_all(offline->kernel, options->modules, NULL, error);
	for (guint i = 0; offline->builds && i < offline->builds->len; i++) {
		const struct module_build *build = offline->builds->pdata[i];

		for (guint j = 0; j < build->files->len; j++) {
			g_autoptr(ko_file) ko = ko_open(build->files->pdata[j], error);

			if (!ko || !ko_check_module(ko, error))
				return false;
			autoload_index_add_module(offline->index, ko);
			g_ptr_array_add(offline->expected, g_steal_pointer(&ko));
		}
	}
	return offline->builds;
}

struct offline_lookup *autoload_offline_new(const struct kernel *kernel,
					    const struct options *options, GError **error)
{
	g_autoptr(offline_lookup) offline = g_new0(struct offline_lookup, 1);

	offline->kernel = kernel;
	offline->index = autoload_index_new();
	offline->expected = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	autoload_index_add_dir(offline->index, kernel->modules_dir);
	if (!add_config(offline, options, error))
		return NULL;
	if (!add_expected(offline, options, error))
		return NULL;
	return g_steal_pointer(&offline);
}

void autoload_offline_free(struct offline_lookup *offline)
{
	if (!offline)
		return;
	autoload_index_free(offline->index);
	g_ptr_array_unref(offline->expected);
	g_clear_pointer(&offline->config_faults, g_ptr_array_unref);
	g_clear_pointer(&offline->builds, g_ptr_array_unref);
	g_clear_pointer(&offline->unindexed, g_ptr_array_unref);
	g_free(offline);
}

static gint64 modified_at(const char *path)
{
	struct stat info;

	return stat(path, &info) ?
		       0 :
		       info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000;
}

/* Opens the modules that are missing from the index, or that have changed since depmod ran. */
static GPtrArray *find_unindexed(const struct offline_lookup *offline)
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

static struct diagnostic *diagnose_unindexed(struct offline_lookup *offline, const char *modalias)
{
	struct diagnostic *diagnosis = NULL;

	offline->unindexed = offline->unindexed ?: find_unindexed(offline);
	for (guint i = 0; !diagnosis && i < offline->unindexed->len; i++)
		diagnosis = autoload_diagnose_stale_index(offline->unindexed->pdata[i], modalias);
	return diagnosis;
}

static void sort_matches(const struct offline_lookup *offline, const GPtrArray *matches,
			 struct offline_answer *answer)
{
	for (guint i = 0; i < matches->len; i++) {
		struct diagnostic *obstacle =
			autoload_diagnose_obstacle(offline->index, matches->pdata[i]);

		if (obstacle)
			g_ptr_array_add(answer->obstacles, obstacle);
		else
			g_ptr_array_add(answer->modules, matches->pdata[i]);
	}
}

static struct diagnostic *diagnose_answer(struct offline_lookup *offline,
					  const struct alias_lookup *lookup,
					  const struct offline_answer *answer)
{
	g_autoptr(GPtrArray) wanted = autoload_lookup_matches(lookup);
	struct diagnostic *diagnosis = NULL;

	if (!wanted->len && !offline->expected->len)
		diagnosis = diagnose_unindexed(offline, lookup->modalias);
	if (!diagnosis && !wanted->len && answer->partial)
		diagnosis = autoload_diagnose_partial(answer->partial, lookup->modalias);
	return diagnosis ?: autoload_diagnose_lookup(lookup);
}

struct offline_answer *autoload_offline_answer(struct offline_lookup *offline,
					       const struct modalias_query *query, GError **error)
{
	const struct alias_lookup lookup = { query->modalias, NULL, offline->index,
					     offline->expected };
	g_autoptr(GPtrArray) matches = NULL;
	struct offline_answer *answer;

	autoload_index_prepare(offline->index, query->modalias);
	matches = autoload_index_lookup(offline->index, query->modalias);
	if (!matches->len && !autoload_query_check_form(query, offline->index->aliases, error))
		return NULL;
	answer = g_new(struct offline_answer, 1);
	*answer = (struct offline_answer){
		.query = query,
		.modules = g_ptr_array_new(),
		.obstacles = diagnostic_array_new(),
		.partial = autoload_partial_find(&lookup),
	};
	sort_matches(offline, matches, answer);
	answer->diagnosis = diagnose_answer(offline, &lookup, answer);

	/* Do not report the same obstacle both as the diagnosis and in the list. */
	for (guint i = answer->diagnosis ? answer->obstacles->len : 0; i--;)
		if (g_str_equal(((struct diagnostic *)answer->obstacles->pdata[i])->message,
				answer->diagnosis->message))
			g_ptr_array_remove_index(answer->obstacles, i);
	return answer;
}

void autoload_answer_free(struct offline_answer *answer)
{
	g_ptr_array_unref(answer->modules);
	g_ptr_array_unref(answer->obstacles);
	autoload_partial_free(answer->partial);
	diagnostic_free(answer->diagnosis);
	g_free(answer);
}
