/* SPDX-License-Identifier: GPL-2.0 */
/* The folder in which a lesson's host step runs. It holds only the files that the step names. */
#ifndef MODLAB_LESSON_FOLDER_H
#define MODLAB_LESSON_FOLDER_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/cache.h"
#include "scripts/lib/kernel/kernel.h"

/*
 * Makes the folder for a step. @files maps the names of the lesson's files to their text. Each of
 * @names can be a file in @files, a folder that holds some of those files, or NAME.ko. NAME.ko is
 * built from the lesson's NAME.c if there is one, and is otherwise a demo module. Other names are
 * ignored. The lesson's .h files and the config fragments of @request are always included.
 */
[[nodiscard]] struct cache_entry *lesson_step_folder(const struct kernel_request *request,
						     GTree *files, const struct args *names,
						     GError **error);

/* Returns the path of @fragment inside a step's folder. @fragment must belong to @request. */
char *lesson_step_fragment_path(const struct kernel_request *request,
				const struct kernel_fragment *fragment);

/* Writes @text to the file @name in @dir, and makes the missing folders. */
[[nodiscard]] bool lesson_write_file(const char *dir, const char *name, const char *text,
				     GError **error);

#endif
