/* SPDX-License-Identifier: GPL-2.0 */
/* Grading answers to an exercise. `modlab check` runs the test; this code judges the results. */
#ifndef MODLAB_LESSON_GRADE_H
#define MODLAB_LESSON_GRADE_H

#include "scripts/tools/check/finding.h"
#include "scripts/tools/lesson/lesson.h"

/* Returns the guest script that tests a loaded answer. Each call gives $RANDOM a new seed. */
char *lesson_grade_script(const struct lesson_exercise *exercise);

/*
 * Rewrites the findings in @result for a student, and adds the lesson's hints. A module whose code
 * never ran gets a finding too, so that it cannot pass.
 */
void lesson_grade_judge(const struct lesson_exercise *exercise, struct check_result *result);

#endif
