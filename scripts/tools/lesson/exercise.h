/* SPDX-License-Identifier: GPL-2.0 */
/* Handing out a lesson's exercise. */
#ifndef MODLAB_LESSON_EXERCISE_H
#define MODLAB_LESSON_EXERCISE_H

#include "scripts/tools/lesson/lesson.h"

/* Fails, as STATUS_USAGE, if @lesson has no exercise. */
[[nodiscard]] bool lesson_exercise_check(const struct lesson *lesson, GError **error);

/*
 * Writes the skeleton, or if @solved the reference solution, with a Kbuild file and the task. @dir
 * must be empty or missing, so that nobody's work is overwritten.
 */
[[nodiscard]] bool lesson_exercise_write(const struct lesson *lesson, const char *dir, bool solved,
					 GError **error);

#endif
