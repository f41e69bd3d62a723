// SPDX-License-Identifier: GPL-2.0
/*
 * The programs are cached by the content of their sources. They are built in a workspace that has
 * the layout of the checkout. The workspace is kept, so that make recompiles only edited files.
 */
#include "scripts/tools/suite/collection.h"

#include <string.h>
#include <unistd.h>

#include "scripts/lib/apt/toolchain.h"
#include "scripts/lib/base/compiler.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"
#include "selftests/lib/layout.h"

/* These paths are relative to the workspace, because make cannot handle every absolute path. */
#define WORK_FRAMEWORK "kselftest"
#define WORK_OUTPUT "out"
#define WORK_RUNNING "running" /* this file exists while make runs */

#define CACHE_KIND "selftests"

/* Each edit of a test adds a build to the cache, so only the newest ones are kept. */
#define KEPT_BUILDS 48

struct collection_build {
	const char *name;
	const struct catalog_request *request;
	const char *tool_prefix;
	const char *compiler_id;

	/* The collection's own folder comes first. The others have files that it may include. */
	struct {
		const char *dir;
		const char *place; /* where its copy lies in the workspace */
	} sources[4];
};

GPtrArray *suite_collection_list_own(GError **error)
{
	g_autofree char *top = fs_data_path("selftests");
	g_autoptr(GPtrArray) names = fs_list_dir(top, error);
	GPtrArray *dirs;

	if (!names)
		return NULL;
	dirs = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *makefile =
			g_build_filename(top, names->pdata[i], "Makefile", NULL);

		if (g_file_test(makefile, G_FILE_TEST_EXISTS))
			g_ptr_array_add(dirs, g_path_get_dirname(makefile));
	}
	return dirs;
}

/* Lists the files of @dir that a build reads. A user's folder may also hold other files. */
static GPtrArray *list_sources(const char *dir, GError **error)
{
	GPtrArray *names = fs_list_dir(dir, error);

	for (guint i = names ? names->len : 0; i--;) {
		const char *name = names->pdata[i];

		if (name[0] == '.' ||
		    !(g_str_has_suffix(name, ".c") || g_str_has_suffix(name, ".h") ||
		      g_str_has_suffix(name, ".mk") || g_str_equal(name, "Makefile")))
			g_ptr_array_remove_index(names, i);
	}
	return names;
}

static bool add_sources(GChecksum *key, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = list_sources(dir, error);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);

		key_add(key, "%s", (char *)names->pdata[i]);
		if (!key_add_content(key, path, error))
			return false;
	}
	return names;
}

static bool copy_if_changed(const char *from, const char *to, GError **error)
{
	g_autofree char *wanted = NULL;
	g_autofree char *present = NULL;
	size_t wanted_size, present_size;

	if (!g_file_get_contents(from, &wanted, &wanted_size, error))
		return false;
	if (g_file_get_contents(to, &present, &present_size, NULL) && present_size == wanted_size &&
	    !memcmp(present, wanted, wanted_size))
		return true;
	return g_file_set_contents_full(to, wanted, (gssize)wanted_size,
					G_FILE_SET_CONTENTS_CONSISTENT, 0644, error);
}

/* Makes the sources in @work/@place equal to those in @from. */
static bool sync_sources(const char *from, const char *work, const char *place, GError **error)
{
	g_autofree char *to = g_build_filename(work, place, NULL);
	g_autofree char *output = g_build_filename(work, WORK_OUTPUT, NULL);
	g_autoptr(GPtrArray) wanted = list_sources(from, error);
	g_autoptr(GPtrArray) present = wanted && fs_make_dir(to, error) ? list_sources(to, error) :
									  NULL;

	if (!present)
		return false;
	for (guint i = 0; i < present->len; i++) {
		g_autofree char *stale = g_build_filename(to, present->pdata[i], NULL);

		if (g_ptr_array_find_with_equal_func(wanted, present->pdata[i], g_str_equal, NULL))
			continue;
		/* Make does not notice a deleted source file, so build everything again. */
		if (!fs_remove_tree(output, error))
			return false;
		if (!fs_remove_tree(stale, error))
			return false;
	}
	for (guint i = 0; i < wanted->len; i++) {
		g_autofree char *source = g_build_filename(from, wanted->pdata[i], NULL);
		g_autofree char *copy = g_build_filename(to, wanted->pdata[i], NULL);

		if (!copy_if_changed(source, copy, error))
			return false;
	}
	return true;
}

static bool prepare_workspace(const struct collection_build *build, const char *work,
			      GError **error)
{
	g_autofree char *running = g_build_filename(work, WORK_RUNNING, NULL);
	g_autofree char *output = g_build_filename(work, WORK_OUTPUT, NULL);

	/* If make was killed, it may have left a half-written file that looks up to date. */
	if (!access(running, F_OK) && !fs_remove_tree(output, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(build->sources); i++) {
		if (!sync_sources(build->sources[i].dir, work, build->sources[i].place, error))
			return false;
	}
	return fs_make_dir(output, error);
}

static bool run_make(const struct collection_build *build, const char *work, GError **error)
{
	g_autofree char *cwd = g_build_filename(work, build->sources[0].place, NULL);
	g_autofree char *running = g_build_filename(work, WORK_RUNNING, NULL);
	g_autofree char *own_makefile = g_build_filename(cwd, "Makefile", NULL);
	g_autofree char *prefix = g_strconcat("CROSS_COMPILE=", build->tool_prefix, NULL);
	g_autofree char *jobs = g_strdup_printf("-j%u", MAX(build->request->jobs, 1));
	const char *framework = "KSELFTEST=../../" WORK_FRAMEWORK;
	const char *output = "OUTPUT=../../" WORK_OUTPUT;
	const struct process make = {
		.argv = ARGV("make", "-s", "-O", jobs, "-f",
			     access(own_makefile, F_OK) ? "../lib/collection.mk" : "Makefile",
			     prefix, framework, output),
		.cwd = cwd,
		/* Remove the variables that the user has set for a kernel or for modlab itself. */
		.env = ARGV("MAKEFLAGS", "MAKELEVEL", "LLVM", "ARCH", "CFLAGS", "LDFLAGS", "LDLIBS",
			    "USERCFLAGS", "USERLDFLAGS"),
		.merge_stderr = true,
	};
	g_auto(process_result) result = {};

	if (!g_file_set_contents(running, "", 0, error))
		return false;
	if (!process_run(&make, &result, error))
		return false;
	if (result.status < 128)
		unlink(running);
	if (result.status)
		return fail(error, STATUS_UNTESTABLE, "the tests in %s do not build:\n%s",
			    build->sources[0].dir, result.out->str);
	if (result.out->len)
		progress_note("%s:\n%s", build->sources[0].dir, g_strchomp(result.out->str));
	return true;
}

static bool copy_programs(const struct collection_build *build, const char *work, const char *to,
			  GError **error)
{
	g_autoptr(GPtrArray) names = list_sources(build->sources[0].dir, error);

	for (guint i = 0; names && i < names->len; i++) {
		const char *source = names->pdata[i];
		g_autofree char *name = g_strndup(source, strlen(source) - strlen(".c"));
		g_autofree char *built = g_build_filename(work, WORK_OUTPUT, name, NULL);
		g_autofree char *kept = g_build_filename(to, name, NULL);

		if (g_str_has_suffix(source, PROGRAM_SUFFIX ".c") &&
		    !fs_copy_file(built, kept, error))
			return false;
	}
	return names;
}

static bool build_programs(const char *dir, void *data, GError **error)
{
	const struct collection_build *build = data;
	g_autofree char *name = g_strjoin("-", build->name, build->compiler_id, NULL);
	g_autoptr(cache_entry) work = cache_workspace("selftests-work", name, error);

	progress_note("building the %s tests for %s", build->name, build->request->arch->name);
	cache_keep_newest(CACHE_KIND, KEPT_BUILDS);
	if (!work || !prepare_workspace(build, work->path, error))
		return false;
	if (!run_make(build, work->path, error))
		return false;
	return copy_programs(build, work->path, dir, error);
}

static struct cache_entry *get_programs(struct collection_build *build, GError **error)
{
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *compiler = NULL;
	g_autofree char *name = NULL;

	build->tool_prefix = apt_toolchain_prefix(build->request->arch, TOOLCHAIN_GCC_C23, error);
	if (!build->tool_prefix)
		return NULL;
	compiler = g_strconcat(build->tool_prefix, "gcc", NULL);
	build->compiler_id = compiler_find(compiler)->id;
	key_add(key, "%s", build->compiler_id);
	for (size_t i = 0; i < G_N_ELEMENTS(build->sources); i++) {
		if (!add_sources(key, build->sources[i].dir, error))
			return NULL;
	}
	name = key_finish(key);
	return cache_get(CACHE_KIND, name, build_programs, build, error);
}

struct cache_entry *suite_collection_build(const char *name, const char *dir,
					   const struct catalog_request *request, GError **error)
{
	g_autoptr(cache_entry) tools = request->kernel ? kernel_tools_for(request->kernel, error) :
							 kernel_tools(error);
	g_autofree char *framework = tools ? g_build_filename(tools->path, KSELFTEST_SUBDIR, NULL) :
					     NULL;
	g_autofree char *place = g_build_filename("selftests", name, NULL);
	g_autofree char *library = fs_data_path("selftests/lib");
	g_autofree char *headers = fs_data_path("modules/include");
	struct collection_build build = {
		.name = name,
		.request = request,
		.sources = { { dir, place },
			     { framework, WORK_FRAMEWORK },
			     { library, "selftests/lib" },
			     { headers, "modules/include" } },
	};

	return tools ? get_programs(&build, error) : NULL;
}
