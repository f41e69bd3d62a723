/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing the result of a lesson's step with the result that the lesson expects. */
#ifndef MODLAB_LESSON_EXPECT_H
#define MODLAB_LESSON_EXPECT_H

#include "scripts/lib/base/args.h"

#define KERNEL_LOG_PREFIX "kernel: "

/* A step's ending is an exit status, or one of these values. */
enum {
	ENDING_FAILURE = -1, /* any status but 0 */
	ENDING_CRASH = -2, /* an oops or a panic */
};

/*
 * In both lists, "..." matches any text, and the amount of white space does not matter. A line of
 * output that is only "..." matches any number of lines. The struct starts out zeroed.
 */
struct expectation {
	struct args output; /* every line that the step must print */
	struct args log; /* lines that the kernel must log in this order; other lines are allowed */
	int ending;
};

struct observation {
	char *output;
	char *log; /* the kernel's messages, one on each line */
	int ending; /* an exit status or ENDING_CRASH */
};

void lesson_expectation_clear(struct expectation *expected);

/* Adds @line, which is one of the lines that come after a command in a lesson. */
void lesson_expectation_add(struct expectation *expected, const char *line);

/* Returns a sentence about the first difference, or NULL if the step did what was expected. */
char *lesson_expectation_check(const struct expectation *expected, const struct observation *seen);

void lesson_observation_clear(struct observation *seen);

typedef struct observation observation;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(observation, lesson_observation_clear)

#endif
