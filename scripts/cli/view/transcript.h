/* SPDX-License-Identifier: GPL-2.0 */
/* A lesson's step as a reader sees it. */
#ifndef MODLAB_CLI_VIEW_TRANSCRIPT_H
#define MODLAB_CLI_VIEW_TRANSCRIPT_H

#include <stdio.h>

#include "scripts/tools/lesson/lesson.h"

void cli_transcript_print_command(FILE *stream, const struct lesson_step *step);

/* In the notation of a lesson, so that an author can copy it into one. */
void cli_transcript_print_result(FILE *stream, const struct observation *seen);

/* The command of a step that is not run, and what the lesson says that it does. */
void cli_transcript_print_unplayed(FILE *stream, const struct lesson_step *step);

#endif
