// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/suite/catalog.h"

#include <fnmatch.h>
#include <string.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/tools/suite/collection.h"
#include "scripts/tools/suite/needs_check.h"
#include "scripts/tools/suite/records.h"
#include "selftests/lib/layout.h"

#define WILDCARDS "*?[\\"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"

/* These folders lie beside the collections, so no collection may have their names. */
static const char *const reserved_names[] = { "lib", "kselftest", LAYOUT_FIXTURES, NULL };

static void free_program(void *data)
{
	struct test_program *program = data;

	g_free(program->collection);
	g_free(program->file);
	g_free(program->host_path);
	g_free(program);
}

static void free_case(void *data)
{
	struct test_case *test = data;

	g_free(test->name);
	g_free(test);
}

void suite_catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	g_ptr_array_unref(catalog->cases);
	g_ptr_array_unref(catalog->programs);
	g_ptr_array_unref(catalog->held);
	g_string_chunk_free(catalog->strings);
	g_free(catalog);
}

static bool add_program(struct catalog *catalog, const char *collection, const char *dir,
			const char *file, GError **error)
{
	struct test_program *program = g_new(struct test_program, 1);
	int stem = (int)(strlen(file) - strlen(PROGRAM_SUFFIX));
	g_autoptr(GArray) records = NULL;

	program->collection = g_strdup(collection);
	program->file = g_strdup(file);
	program->host_path = g_build_filename(dir, file, NULL);
	g_ptr_array_add(catalog->programs, program);

	records = suite_records_read(program->host_path, catalog->strings, error);
	for (guint i = 0; records && i < records->len; i++) {
		struct test_case *test = g_new0(struct test_case, 1);

		test->program = program;
		test->needs = g_array_index(records, struct needs, i);
		test->name =
			g_strdup_printf("%s/%.*s.%s", collection, stem, file, test->needs.name);
		g_ptr_array_add(catalog->cases, test);
		if (!suite_needs_check(&test->needs, error)) {
			g_prefix_error(error, "%s: ", test->name);
			return false;
		}
	}
	return records;
}

static bool add_collection(struct catalog *catalog, const char *name, const char *dir,
			   const struct catalog_request *request, GError **error)
{
	struct cache_entry *built = suite_collection_build(name, dir, request, error);
	g_autoptr(GPtrArray) files = built ? fs_list_dir(built->path, error) : NULL;
	guint before = catalog->cases->len;

	g_ptr_array_add(catalog->held, built);
	if (!files)
		return false;
	for (guint i = 0; i < files->len; i++) {
		if (g_str_has_suffix(files->pdata[i], PROGRAM_SUFFIX) &&
		    !add_program(catalog, name, built->path, files->pdata[i], error))
			return false;
	}
	return catalog->cases->len > before ||
	       fail(error, STATUS_USAGE, "%s has no file named NAME" PROGRAM_SUFFIX ".c", dir);
}

/* Tells whether a glob can match a case of @collection, judging by its text before any wildcard. */
static bool may_match(const char *const *globs, const char *collection)
{
	g_autofree char *start = g_strconcat(collection, "/", NULL);

	for (const char *const *glob = globs; glob && *glob; glob++) {
		if (!strncmp(*glob, start, MIN(strcspn(*glob, WILDCARDS), strlen(start))))
			return true;
	}
	return !globs || !*globs;
}

static GPtrArray *list_collections(const struct catalog_request *request, GError **error)
{
	g_autoptr(GPtrArray) dirs = NULL;

	if (!request->dirs)
		return suite_collection_list_own(error);
	dirs = g_ptr_array_new_with_free_func(g_free);
	for (const char *const *dir = request->dirs; *dir; dir++) {
		if (!g_file_test(*dir, G_FILE_TEST_IS_DIR)) {
			fail(error, STATUS_USAGE,
			     "--collection takes a folder, and '%s' is not one", *dir);
			return NULL;
		}
		g_ptr_array_add(dirs, g_canonicalize_filename(*dir, NULL));
	}
	return g_steal_pointer(&dirs);
}

/* Also adds the name of every collection to @names, even if that collection is not built. */
static bool add_collections(struct catalog *catalog, const struct catalog_request *request,
			    GPtrArray *names, GError **error)
{
	g_autoptr(GPtrArray) dirs = list_collections(request, error);

	for (guint i = 0; dirs && i < dirs->len; i++) {
		const char *dir = dirs->pdata[i];
		char *name = g_strcanon(g_path_get_basename(dir), NAME_CHARACTERS, '_');
		bool taken = g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);

		g_ptr_array_add(names, name);
		if (taken || g_strv_contains(reserved_names, name))
			return fail(
				error, STATUS_USAGE,
				"the name '%s' is taken\nA collection is named after its folder; rename %s.",
				name, dir);
		if (may_match(request->globs, name) &&
		    !add_collection(catalog, name, dir, request, error))
			return false;
	}
	return dirs;
}

/* The name of a collection or of a program matches all of its cases. */
static bool matches(const char *glob, const char *name)
{
	size_t length = strlen(glob);

	if (length && !strncmp(glob, name, length) &&
	    (name[length] == '/' || name[length] == '.' || glob[length - 1] == '/'))
		return true;
	return !fnmatch(glob, name, 0);
}

static bool fail_no_match(const struct catalog *catalog, const char *glob,
			  const GPtrArray *collections, GError **error)
{
	g_auto(args) names = {};

	for (guint i = 0; i < collections->len; i++)
		args_add_printf(&names, "%s/*", (char *)collections->pdata[i]);
	for (guint i = 0; i < catalog->cases->len; i++) {
		const struct test_case *test = catalog->cases->pdata[i];
		int program = (int)(strrchr(test->name, '.') - test->name);

		args_add(&names, test->name);
		args_add_printf(&names, "%.*s.*", program, test->name);
	}
	return fail(
		error, STATUS_USAGE,
		"no case matches '%s'\nThe nearest is '%s'; `modlab test --list` shows them all.",
		glob, text_nearest(glob, names.words ?: ARGV()) ?: "");
}

static bool matches_any_case(const struct catalog *catalog, const char *glob)
{
	for (guint i = 0; i < catalog->cases->len; i++) {
		const struct test_case *test = catalog->cases->pdata[i];

		if (matches(glob, test->name))
			return true;
	}
	return false;
}

static bool apply_globs(struct catalog *catalog, const char *const *globs,
			const GPtrArray *collections, GError **error)
{
	if (!globs || !*globs)
		return true;
	for (const char *const *glob = globs; *glob; glob++) {
		if (!matches_any_case(catalog, *glob))
			return fail_no_match(catalog, *glob, collections, error);
	}
	for (guint i = catalog->cases->len; i--;) {
		struct test_case *test = catalog->cases->pdata[i];
		const char *const *glob = globs;

		while (*glob && !matches(*glob, test->name))
			glob++;
		test->named = g_strv_contains(globs, test->name);
		if (!*glob)
			g_ptr_array_remove_index(catalog->cases, i);
	}
	return true;
}

/* A shard takes every Nth case, so that a group of slow cases is spread over all shards. */
static bool apply_shard(struct catalog *catalog, unsigned int shard, unsigned int count,
			GError **error)
{
	if (shard && count > catalog->cases->len)
		return fail(error, STATUS_USAGE,
			    "%u cases cannot fill %u shards\nUse fewer shards.",
			    catalog->cases->len, count);
	for (guint i = shard ? catalog->cases->len : 0; i--;) {
		if (i % count != shard - 1)
			g_ptr_array_remove_index(catalog->cases, i);
	}
	return true;
}

struct catalog *suite_catalog_open(const struct catalog_request *request, GError **error)
{
	g_autoptr(GPtrArray) collections = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(catalog) catalog = g_new(struct catalog, 1);

	catalog->cases = g_ptr_array_new_with_free_func(free_case);
	catalog->programs = g_ptr_array_new_with_free_func(free_program);
	catalog->held = g_ptr_array_new_with_free_func((GDestroyNotify)cache_release);
	catalog->strings = g_string_chunk_new(4096);
	if (!add_collections(catalog, request, collections, error))
		return NULL;
	if (!apply_globs(catalog, request->globs, collections, error))
		return NULL;
	if (!apply_shard(catalog, request->shard, request->shard_count, error))
		return NULL;
	return g_steal_pointer(&catalog);
}
