/* SPDX-License-Identifier: GPL-2.0 */
/* Grading answers to an exercise: `modlab check` runs the test, and this judges its results. */
#ifndef MODLAB_LESSON_GRADE_H
#define MODLAB_LESSON_GRADE_H

#include "scripts/tools/check/finding.h"
#include "scripts/tools/lesson/lesson.h"

/* The guest script that tests an answer while its modules are loaded. Each call has a new seed. */
char *lesson_grade_script(const struct lesson_exercise *exercise);

/* Fails a module that was not exercised, and words the findings of any module for a student. */
void lesson_grade_judge(const struct lesson_exercise *exercise, struct checked *result);

#endif
