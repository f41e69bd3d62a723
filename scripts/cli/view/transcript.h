/* SPDX-License-Identifier: GPL-2.0 */
/* Printing a lesson's steps and their results. */
#ifndef MODLAB_CLI_VIEW_TRANSCRIPT_H
#define MODLAB_CLI_VIEW_TRANSCRIPT_H

#include <stdio.h>

#include "scripts/tools/lesson/lesson.h"

void cli_transcript_print_command(FILE *stream, const struct lesson_step *step);

/* Prints @seen as a lesson would write it, for authors to copy. Returns the number of lines. */
unsigned int cli_transcript_print_result(FILE *stream, const struct observation *seen);

/* Prints the command of a step that is not run, and the result that the lesson expects. */
void cli_transcript_print_unplayed(FILE *stream, const struct lesson_step *step);

#endif
