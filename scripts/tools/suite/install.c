// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/install.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/modbuild/module.h"
#include "scripts/tools/fixtures/fixtures.h"
#include "scripts/tools/suite/collection.h"
#include "scripts/tools/suite/sets.h"
#include "selftests/lib/layout.h"

#define TEST_LIST "kselftest-list.txt"

/* Each case has its own time limit, so the runner's limit for a whole program is generous. */
static const char settings[] = "timeout=600\n";

struct installation {
	const struct kernel *kernel;
	const char *dir;
	GHashTable *done; /* the sets, options and programs that have been handled */
	GString *config; /* the Kconfig fragment of the current collection */
	GString *list; /* the content of TEST_LIST */
};

bool suite_install_check_dir(const char *dir, GError **error)
{
	g_autofree char *ours = g_build_filename(dir, LAYOUT_CONFIG, NULL);
	g_autoptr(GPtrArray) names = NULL;

	if (!g_file_test(dir, G_FILE_TEST_EXISTS) || g_file_test(ours, G_FILE_TEST_EXISTS))
		return true;
	names = fs_list_dir(dir, error);
	if (!names)
		return fail_as(error, STATUS_USAGE);
	return !names->len ||
	       fail(error, STATUS_USAGE,
		    "%s holds other files, which --install might overwrite\nName a new or empty folder.",
		    dir);
}

static bool first_time_seen(struct installation *install, const char *kind, const char *name)
{
	return g_hash_table_add(install->done, g_strjoin(" ", kind, name, NULL));
}

static bool copy_file(const struct installation *install, const char *from, const char *folder,
		      GError **error)
{
	g_autofree char *to = g_build_filename(install->dir, folder, strrchr(from, '/'), NULL);

	return fs_copy_file(from, to, error);
}

static bool copy_folder(const struct installation *install, const char *from, const char *folder,
			GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(from, error);

	for (guint i = 0; names && i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(from, name, NULL);

		if (name[0] != '.' && !copy_file(install, path, folder, error))
			return false;
	}
	return names;
}

static bool add_set(const struct installation *install, const char *name, GError **error)
{
	g_autoptr(built_modules) build = NULL;

	if (g_str_equal(name, SET_OF_FIXTURES)) {
		g_autoptr(cache_entry) entry = fixtures_build(install->kernel, error);

		return entry && copy_folder(install, entry->path, LAYOUT_FIXTURES, error);
	}
	build = modbuild_lab_set(install->kernel, name, error);
	for (guint i = 0; build && i < build->files->len; i++) {
		if (!copy_file(install, build->files->pdata[i], LAYOUT_FIXTURES, error))
			return false;
	}
	return build;
}

/* Leaves out "A|B", which a fragment cannot express, and "!A", on which the cases disagree. */
static void add_options(struct installation *install, const struct test_case *test)
{
	const char *collection = test->program->collection;
	g_autofree char *list = g_strconcat("MODULES ", test->needs.config, NULL);
	g_auto(GStrv) options = suite_need_words(list);

	for (char **option = options; *option; option++) {
		const char *name = needs_option_name(*option);

		if (strpbrk(name, "!|") || g_str_has_suffix(name, "=n"))
			continue;
		if (first_time_seen(install, collection, name))
			g_string_append_printf(install->config, "CONFIG_%s%s\n", name,
					       strchr(name, '=') ? "" : "=y");
	}
}

static bool add_case(struct installation *install, const struct test_case *test,
		     const struct needs_kernel *facts, GError **error)
{
	const struct test_program *program = test->program;
	g_auto(GStrv) sets = suite_need_words(test->needs.sets);

	add_options(install, test);
	if (first_time_seen(install, "program", program->host_path)) {
		g_string_append_printf(install->list, "%s:%s\n", program->collection,
				       program->file);
		if (!copy_file(install, program->host_path, program->collection, error))
			return false;
	}

	/* If the case is skipped on this kernel, its modules may not even compile. */
	if (!needs_met(&test->needs, facts, NULL, 0))
		return true;
	for (char **set = sets; *set; set++) {
		if (first_time_seen(install, "set", *set) && !add_set(install, *set, error))
			return false;
	}
	return true;
}

static bool write_text(const struct installation *install, const char *folder, const char *name,
		       const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(install->dir, folder, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);

	if (!fs_make_dir(parent, error))
		return false;
	return g_file_set_contents(path, text, -1, error);
}

static bool finish_collection(struct installation *install, const char *collection, GError **error)
{
	if (!write_text(install, collection, "config", install->config->str, error))
		return false;
	g_string_truncate(install->config, 0);
	return write_text(install, collection, "settings", settings, error);
}

static bool add_runner(const struct installation *install, GError **error)
{
	g_autoptr(cache_entry) tools = kernel_tools_for(install->kernel, error);
	g_autofree char *script = NULL;
	g_autofree char *helpers = NULL;

	if (!tools)
		return false;
	script = g_build_filename(tools->path, KSELFTEST_SUBDIR, "run_kselftest.sh", NULL);
	helpers = g_build_filename(tools->path, KSELFTEST_SUBDIR, "kselftest", NULL);
	if (!copy_file(install, script, ".", error))
		return false;
	if (!copy_folder(install, helpers, "kselftest", error))
		return false;
	return write_text(install, ".", TEST_LIST, install->list->str, error);
}

bool suite_install(const struct catalog *catalog, const struct kernel *kernel, const char *dir,
		   GError **error)
{
	g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) fragment = g_string_new(NULL);
	g_autoptr(GString) list = g_string_new(NULL);
	struct installation install = {
		.kernel = kernel, .dir = dir, .done = done, .config = fragment, .list = list
	};
	struct needs_kernel facts;
	g_autofree char *config = suite_kernel_facts(kernel, &facts, error);

	if (!config || !write_text(&install, ".", LAYOUT_CONFIG, config, error))
		return false;
	if (!write_text(&install, ".", LAYOUT_RELEASE, kernel->release, error))
		return false;
	for (guint i = 0; i < catalog->cases->len; i++) {
		const struct test_case *test = catalog->cases->pdata[i];
		const struct test_case *next =
			i + 1 < catalog->cases->len ? catalog->cases->pdata[i + 1] : NULL;
		const char *collection = test->program->collection;

		if (!add_case(&install, test, &facts, error))
			return false;
		if (next && g_str_equal(next->program->collection, collection))
			continue;
		if (!finish_collection(&install, collection, error))
			return false;
	}
	return add_runner(&install, error);
}
