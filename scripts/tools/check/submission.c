// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/check/submission.h"

#include <string.h>

#include "scripts/lib/base/fs.h"

typedef struct submission submission;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(submission, check_submission_close)

static char **dependencies_of(const struct ko *module)
{
	g_autofree char *list = g_strdup(ko_modinfo(module, "depends") ?: "");

	return g_strsplit(g_strdelimit(list, "-", '_'), ",", -1);
}

static gboolean is_named(const void *module, const void *name)
{
	return g_str_equal(((const struct ko *)module)->name, name);
}

static bool has_module(const struct submission *submission, const char *name)
{
	return g_ptr_array_find_with_equal_func(submission->modules, name, is_named, NULL) ||
	       g_ptr_array_find_with_equal_func(submission->needed, name, is_named, NULL);
}

/* Adds the module at @path to @list. A needed module is left out if its name is taken. */
static bool add_module(struct submission *submission, GPtrArray *list, const char *path,
		       GError **error)
{
	g_autoptr(ko_file) module = ko_open(path, error);

	if (!module || !ko_check_module(module, error))
		return false;
	if (list == submission->modules || !has_module(submission, module->name))
		g_ptr_array_add(list, g_steal_pointer(&module));
	return true;
}

static char *find_in_folder(const char *dir, const char *name)
{
	g_autoptr(GPtrArray) entries = fs_list_dir(dir, NULL);

	for (guint i = 0; entries && i < entries->len; i++) {
		const char *entry = entries->pdata[i];
		g_autofree char *entry_name = ko_name_from_path(entry);

		if (ko_is_module_path(entry) && g_str_equal(entry_name, name))
			return g_build_filename(dir, entry, NULL);
	}
	return NULL;
}

/* Looks beside a prebuilt module, then among the demo modules. The lab adds in-tree modules. */
static char *find_dependency(struct submission *submission, const struct kernel *kernel,
			     const char *name)
{
	char *path = submission->build->entry ? NULL : find_in_folder(submission->dir, name);

	if (path || !g_str_has_prefix(name, "demo_"))
		return path;
	if (!submission->demo)
		submission->demo = modbuild_lab_set(kernel, "demo", NULL);
	return submission->demo ? find_in_folder(submission->demo->entry->path, name) : NULL;
}

static bool add_dependencies(struct submission *submission, const struct kernel *kernel,
			     const struct ko *module, GError **error)
{
	g_auto(GStrv) names = dependencies_of(module);
	GPtrArray *needed = submission->needed;

	for (char **name = names; *name; name++) {
		g_autofree char *path = has_module(submission, *name) ?
						NULL :
						find_dependency(submission, kernel, *name);

		if (!path)
			continue;
		if (!add_module(submission, needed, path, error))
			return false;
		/* If the file holds a module of another name, recursing would never end. */
		if (has_module(submission, *name) &&
		    !add_dependencies(submission, kernel, needed->pdata[needed->len - 1], error))
			return false;
	}
	return true;
}

struct submission *check_submission_open(const struct kernel *kernel, const char *argument,
					 const struct module_options *options, GError **error)
{
	g_autoptr(submission) opened = g_new0(struct submission, 1);
	const GPtrArray *files;

	opened->modules = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	opened->needed = g_ptr_array_new_with_free_func((GDestroyNotify)ko_close);
	opened->build = modbuild_module(kernel, argument, options, error);
	if (!opened->build)
		return NULL;
	files = opened->build->files;
	if (!files->len) {
		fail(error, STATUS_USAGE,
		     "%s is built into %s, so it has no life cycle\nUse a kernel that has it as a module.",
		     argument, kernel->name);
		return NULL;
	}
	for (guint i = 0; i < files->len; i++)
		if (!add_module(opened, opened->modules, files->pdata[i], error))
			return NULL;
	if (opened->build->from_kernel)
		return g_steal_pointer(&opened);

	opened->dir = g_file_test(argument, G_FILE_TEST_IS_DIR) ? g_strdup(argument) :
								  g_path_get_dirname(argument);
	if (!check_submission_add_builds(opened, opened->build->providers, error))
		return NULL;
	for (guint i = 0; i < files->len; i++)
		if (!add_dependencies(opened, kernel, opened->modules->pdata[i], error))
			return NULL;
	return g_steal_pointer(&opened);
}

void check_submission_close(struct submission *submission)
{
	if (!submission)
		return;
	g_free(submission->dir);
	g_ptr_array_unref(submission->modules);
	g_ptr_array_unref(submission->needed);
	modbuild_free(submission->build);
	modbuild_free(submission->demo);
	g_free(submission);
}

bool check_submission_add_builds(struct submission *submission, const GPtrArray *builds,
				 GError **error)
{
	for (guint i = 0; i < builds->len; i++) {
		const struct module_build *build = builds->pdata[i];

		for (guint j = 0; j < build->files->len; j++)
			if (!add_module(submission, submission->needed, build->files->pdata[j],
					error))
				return false;
	}
	return true;
}

bool check_submission_add_mentioned(struct submission *submission, const char *script,
				    GError **error)
{
	bool is_prebuilt = submission->dir && !submission->build->entry;
	g_autoptr(GPtrArray) entries = is_prebuilt ? fs_list_dir(submission->dir, NULL) : NULL;
	g_autofree char *words = g_strdelimit(g_strdup(script), "-", '_');

	for (guint i = 0; entries && i < entries->len; i++) {
		g_autofree char *path = g_build_filename(submission->dir, entries->pdata[i], NULL);
		g_autofree char *name = ko_name_from_path(path);

		if (ko_is_module_path(path) && strstr(words, name) &&
		    !add_module(submission, submission->needed, path, error))
			return false;
	}
	return true;
}

struct args check_submission_files(const struct submission *submission)
{
	struct args files = {};

	for (guint i = 0; i < submission->modules->len; i++)
		args_add(&files, ((struct ko *)submission->modules->pdata[i])->path);
	for (guint i = 0; i < submission->needed->len; i++)
		args_add(&files, ((struct ko *)submission->needed->pdata[i])->path);
	return files;
}

bool check_submission_uses(const struct submission *submission, const struct ko *module)
{
	for (guint i = 0; i < submission->modules->len; i++) {
		g_auto(GStrv) names = dependencies_of(submission->modules->pdata[i]);

		if (g_strv_contains(ARGV_OF(names), module->name))
			return true;
	}
	return false;
}

bool check_submission_add_firmware(const struct submission *submission, struct fileset *files,
				   GError **error)
{
	g_autofree char *dir = g_build_filename(submission->dir ?: "", "firmware", NULL);

	/* A symbolic link could point to any of the user's files, which the module could then print. */
	return !submission->dir || !g_file_test(dir, G_FILE_TEST_IS_DIR) ||
	       g_file_test(dir, G_FILE_TEST_IS_SYMLINK) ||
	       fileset_add_tree(files, "/lib/firmware", dir, error);
}
