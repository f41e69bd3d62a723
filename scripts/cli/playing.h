/* SPDX-License-Identifier: GPL-2.0 */
/* Playing lessons for someone to watch, or as a test. */
#ifndef MODLAB_CLI_PLAYING_H
#define MODLAB_CLI_PLAYING_H

#include "scripts/cli/command.h"
#include "scripts/tools/lesson/lesson.h"

/*
 * Prints the prose, and each step with its result, and returns the exit status.
 * If @pausing, waits for a key before a step.
 */
[[nodiscard]] int cli_play_lesson(const struct lesson *lesson, const struct options *options,
				  bool pausing, GError **error);

/* Plays @lessons side by side, and prints a line for each, and the step at which one fails. */
[[nodiscard]] int cli_play_unattended(const GPtrArray *lessons, const struct options *options,
				      GError **error);

/* If @lesson is going to compile a kernel, says so and for how long, and returns true. */
bool cli_announce_build(const struct lesson *lesson, const struct options *options);

#endif
