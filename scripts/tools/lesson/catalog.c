// SPDX-License-Identifier: GPL-2.0
/* Finding lessons by name, number, file or folder. */
#include <string.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/tools/lesson/lesson.h"

static GPtrArray *lesson_list_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)lesson_free);
}

static bool add_folder(GPtrArray *lessons, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = fs_list_dir(dir, error);
	guint before = lessons->len;

	if (!names)
		return false;
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(dir, name, NULL);
		struct lesson *lesson;

		if (*name == '.' || !g_str_has_suffix(name, ".md") ||
		    !g_ascii_strcasecmp(name, "README.md"))
			continue;
		lesson = lesson_load(path, error);
		if (!lesson)
			return false;
		g_ptr_array_add(lessons, lesson);
	}
	return lessons->len > before ||
	       fail(error, STATUS_USAGE, "there are no lessons in %s\nA lesson is a NAME.md file.",
		    dir);
}

static bool add_own_lessons(GPtrArray *lessons, GError **error)
{
	g_autofree char *dir = fs_data_path("Documentation/lessons");

	return add_folder(lessons, dir, error);
}

struct lesson *lesson_find(const char *word, GError **error)
{
	g_autoptr(GPtrArray) lessons = lesson_list_new();
	g_auto(args) names = {};
	guint64 number = 0;

	if (strchr(word, '/') || g_str_has_suffix(word, ".md"))
		return lesson_load(word, error);
	if (!add_own_lessons(lessons, error))
		return NULL;

	g_ascii_string_to_unsigned(word, 10, 1, G_MAXUINT, &number, NULL);
	for (guint i = 0; i < lessons->len; i++) {
		struct lesson *lesson = lessons->pdata[i];
		g_autofree char *numbered =
			g_strdup_printf("%02u-%s", lesson->number, lesson->name);

		if (g_str_equal(word, lesson->name) || g_str_equal(word, numbered) ||
		    (number && number == lesson->number))
			return g_ptr_array_steal_index(lessons, i);
		args_add(&names, lesson->name);
	}
	fail(error, STATUS_USAGE,
	     "there is no lesson '%s'\nThe nearest is '%s'; `modlab lesson --list` lists them.",
	     word, text_nearest(word, names.words));
	return NULL;
}

static bool add_word(GPtrArray *lessons, const char *word, GError **error)
{
	bool is_folder = g_file_test(word, G_FILE_TEST_IS_DIR);
	struct lesson *lesson = lesson_find(word, is_folder ? NULL : error);

	/* An exercise's folder often has its lesson's name, so the lesson is tried first. */
	if (!lesson && is_folder)
		return add_folder(lessons, word, error);
	if (lesson)
		g_ptr_array_add(lessons, lesson);
	return lesson;
}

GPtrArray *lesson_collect(const char *const *words, GError **error)
{
	g_autoptr(GPtrArray) lessons = lesson_list_new();

	if (!*words && !add_own_lessons(lessons, error))
		return NULL;
	for (; *words; words++)
		if (!add_word(lessons, *words, error))
			return NULL;
	return g_steal_pointer(&lessons);
}
