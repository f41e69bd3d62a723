/* SPDX-License-Identifier: GPL-2.0 */
/* Playing lessons for someone to watch, or as a test. */
#ifndef MODLAB_MODLAB_PLAYING_H
#define MODLAB_MODLAB_PLAYING_H

#include "scripts/lesson/lesson.h"
#include "scripts/modlab/command.h"

/*
 * Prints the prose, and each step with its result, and returns the exit status.
 * If @pausing, waits for a key before a step.
 */
[[nodiscard]] int play_lesson(const struct lesson *lesson, const struct options *options,
			      bool pausing, GError **error);

/* Plays @lessons side by side, and prints a line for each, and the step at which one fails. */
[[nodiscard]] int play_unattended(const GPtrArray *lessons, const struct options *options,
				  GError **error);

/* If @lesson is going to compile a kernel, says so and for how long, and returns true. */
bool announce_build(const struct lesson *lesson, const struct options *options);

#endif
