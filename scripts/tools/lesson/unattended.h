/* SPDX-License-Identifier: GPL-2.0 */
/* Playing several lessons in parallel, as a test that nobody watches. */
#ifndef MODLAB_LESSON_UNATTENDED_H
#define MODLAB_LESSON_UNATTENDED_H

#include "scripts/tools/lesson/player.h"

enum lesson_verdict {
	LESSON_PASS,
	LESSON_FAIL,
	LESSON_SKIP,
	LESSON_ERROR, /* the host could not run a step */
};

struct lesson_result {
	const struct lesson *lesson;
	enum lesson_verdict verdict;
	char *message; /* the reason, if the lesson did not pass */
	unsigned int unplayed; /* the number of steps that are meant for other kernels */
	const struct lesson_step *failed_step; /* or NULL */
	struct observation seen; /* what the failed step did */
};

typedef void (*lesson_report_fn)(const struct lesson_result *result, void *data);

/*
 * Calls @report for each of @lessons in order, and never from two threads at once. @options and
 * @guest_words are as for lesson_player_new().
 */
void lesson_play_unattended(const GPtrArray *lessons, const struct options *options,
			    const char *const *guest_words, lesson_report_fn report, void *data);

#endif
