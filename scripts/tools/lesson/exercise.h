/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the files of a lesson's exercise for a student. */
#ifndef MODLAB_LESSON_EXERCISE_H
#define MODLAB_LESSON_EXERCISE_H

#include "scripts/tools/lesson/lesson.h"

/*
 * Writes the skeleton, a Kbuild file and a README.md with the task to @dir. With @solved, it writes
 * the reference solution instead of the skeleton. It fails if @dir exists and is not empty.
 */
[[nodiscard]] bool lesson_exercise_write(const struct lesson *lesson, const char *dir, bool solved,
					 GError **error);

#endif
