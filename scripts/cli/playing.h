/* SPDX-License-Identifier: GPL-2.0 */
/* Playing lessons on the terminal: one lesson for a reader, or many as a test. */
#ifndef MODLAB_CLI_PLAYING_H
#define MODLAB_CLI_PLAYING_H

#include "scripts/cli/command.h"
#include "scripts/tools/lesson/lesson.h"

/*
 * Prints the prose, runs and prints each step, and returns the exit status. With @pausing, it waits
 * for the Enter key before each step.
 */
[[nodiscard]] int cli_play_lesson(const struct lesson *lesson, const struct options *options,
				  bool pausing, GError **error);

/* Prints one result for each lesson, with the step that failed. Returns the exit status. */
int cli_play_unattended(const GPtrArray *lessons, const struct options *options);

#endif
