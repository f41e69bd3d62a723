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

static bool has_module(const GPtrArray *modules, const char *name)
{
	for (guint i = 0; i < modules->len; i++)
		if (g_str_equal(((const struct ko *)modules->pdata[i])->name, name))
			return true;
	return false;
}

static bool add_module(GPtrArray *modules, const char *path, GError **error)
{
	g_autoptr(ko_file) module = ko_open(path, error);

	if (!module || !ko_check_module(module, error))
		return false;
	g_ptr_array_add(modules, g_steal_pointer(&module));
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

/* Beside a prebuilt module, or else among the demo modules. Staging finds the kernel's own. */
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
		g_autofree char *path = NULL;

		if (has_module(submission->modules, *name) || has_module(needed, *name))
			continue;
		path = find_dependency(submission, kernel, *name);
		if (!path)
			continue;
		if (!add_module(needed, path, error))
			return false;
		/* A file that is not what its name says would be found again and again. */
		if (has_module(needed, *name) &&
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

	opened->argument = argument;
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
		if (!add_module(opened->modules, files->pdata[i], error))
			return NULL;
	if (opened->build->from_kernel)
		return g_steal_pointer(&opened);

	opened->dir = g_file_test(argument, G_FILE_TEST_IS_DIR) ? g_strdup(argument) :
								  g_path_get_dirname(argument);
	for (guint i = 0; i < opened->build->providers->len; i++) {
		const struct module_build *provider = opened->build->providers->pdata[i];

		for (guint j = 0; j < provider->files->len; j++)
			if (!check_submission_add(opened, provider->files->pdata[j], error))
				return NULL;
	}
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

bool check_submission_add(struct submission *submission, const char *path, GError **error)
{
	g_autoptr(ko_file) module = ko_open(path, error);

	if (!module || !ko_check_module(module, error))
		return false;
	if (!has_module(submission->modules, module->name) &&
	    !has_module(submission->needed, module->name))
		g_ptr_array_add(submission->needed, g_steal_pointer(&module));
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
		    !check_submission_add(submission, path, error))
			return false;
	}
	return true;
}

GPtrArray *check_submission_files(const struct submission *submission)
{
	const GPtrArray *const lists[] = { submission->modules, submission->needed };
	GPtrArray *files = g_ptr_array_new_null_terminated(1, g_free, TRUE);

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
		for (guint i = 0; i < lists[list]->len; i++)
			g_ptr_array_add(files,
					g_strdup(((struct ko *)lists[list]->pdata[i])->path));
	return files;
}

bool check_submission_uses(const struct submission *submission, const struct ko *module)
{
	for (guint i = 0; i < submission->modules->len; i++) {
		g_auto(GStrv) names = dependencies_of(submission->modules->pdata[i]);

		if (g_strv_contains((const char *const *)names, module->name))
			return true;
	}
	return false;
}

bool check_submission_add_firmware(const struct submission *submission, struct fileset *files,
				   GError **error)
{
	g_autofree char *dir = g_build_filename(submission->dir ?: "", "firmware", NULL);

	/* A link could lead to any of the user's files, which the module could then print. */
	return !submission->dir || !g_file_test(dir, G_FILE_TEST_IS_DIR) ||
	       g_file_test(dir, G_FILE_TEST_IS_SYMLINK) ||
	       fileset_add_tree(files, "/lib/firmware", dir, error);
}
