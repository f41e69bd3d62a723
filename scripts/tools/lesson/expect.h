/* SPDX-License-Identifier: GPL-2.0 */
/* What a lesson says that a step does, and whether it did. */
#ifndef MODLAB_LESSON_EXPECT_H
#define MODLAB_LESSON_EXPECT_H

#include "scripts/lib/base/error.h"

#define KERNEL_LOG_PREFIX "kernel: "

/* How a step ends, if not with one particular exit status. */
enum {
	ENDING_FAILURE = -1, /* any status but 0 */
	ENDING_CRASH = -2, /* an oops or a panic */
};

/*
 * In both lists "..." stands for any text, and the amount of white space does not matter. A line
 * of output that is only "..." stands for any number of lines.
 */
struct expectation {
	GPtrArray *output; /* all of it */
	GPtrArray *log; /* in this order, among whatever else the kernel logs */
	int ending;
};

struct observation {
	char *output;
	char *log; /* one message a line */
	int ending; /* an exit status or ENDING_CRASH */
};

void lesson_expectation_init(struct expectation *expected);
void lesson_expectation_clear(struct expectation *expected);

/* Takes one of the lines that follow a command in a lesson. */
void lesson_expectation_add(struct expectation *expected, const char *line);

/* NULL if the step did as expected, or else a sentence about the first difference. */
char *lesson_expectation_check(const struct expectation *expected, const struct observation *seen);

void lesson_observation_clear(struct observation *seen);

typedef struct observation observation;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(observation, lesson_observation_clear)

#endif
