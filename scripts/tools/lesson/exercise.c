// SPDX-License-Identifier: GPL-2.0
#include "scripts/tools/lesson/exercise.h"

#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/tools/lesson/folder.h"

static bool write_files(const char *dir, const GPtrArray *files, GError **error)
{
	for (guint i = 0; i < files->len; i++) {
		const struct lesson_file *file = files->pdata[i];

		if (!lesson_write_file(dir, file->name, file->text, error))
			return false;
	}
	return true;
}

/* Lists one module for each C file. If the skeleton has a Kbuild file, that one is used instead. */
static char *make_kbuild(const GPtrArray *skeleton)
{
	GString *kbuild = g_string_new(NULL);

	for (guint i = 0; i < skeleton->len; i++) {
		const char *name = ((const struct lesson_file *)skeleton->pdata[i])->name;

		if (g_str_has_suffix(name, ".c"))
			g_string_append_printf(kbuild, "obj-m += %.*s.o\n",
					       (int)(strlen(name) - strlen(".c")), name);
	}
	return g_string_free(kbuild, FALSE);
}

static char *describe_task(const struct lesson *lesson)
{
	return g_strdup_printf(
		"# %s\n\n%s\n## Grading\n\n"
		"The module is built, loaded and searched for common bugs. Meanwhile this script\n"
		"runs in the guest, and must not reach a `fail`. Its inputs differ each time.\n"
		"`reload NAME` removes the module and loads it again, and `logged NAME` prints\n"
		"the messages that have started with `NAME: ` since then.\n\n~~~sh\n%s~~~\n",
		lesson->title, lesson->exercise.task, lesson->exercise.test ?: "");
}

static bool check_unused(const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);

	return !g_file_test(dir, G_FILE_TEST_EXISTS) || (names && !names->len) ||
	       fail(error, STATUS_USAGE,
		    "%s is not an empty folder, so nothing was written\nName a new or an empty folder.",
		    dir);
}

bool lesson_exercise_write(const struct lesson *lesson, const char *dir, bool solved,
			   GError **error)
{
	const struct lesson_exercise *exercise = &lesson->exercise;
	g_autofree char *kbuild = make_kbuild(exercise->skeleton);
	g_autofree char *task = describe_task(lesson);

	if (solved && !exercise->solution->len)
		return fail(error, STATUS_USAGE, "%s has no solution", lesson->path);
	if (!check_unused(dir, error))
		return false;
	if (!lesson_write_file(dir, "Kbuild", kbuild, error))
		return false;
	if (!lesson_write_file(dir, "README.md", task, error))
		return false;
	if (!write_files(dir, exercise->skeleton, error))
		return false;
	return !solved || write_files(dir, exercise->solution, error);
}
