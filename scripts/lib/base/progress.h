/* SPDX-License-Identifier: GPL-2.0 */
/* Progress messages from code that must not print. Any thread may call these functions. */
#ifndef MODLAB_BASE_PROGRESS_H
#define MODLAB_BASE_PROGRESS_H

#include <glib.h>

enum progress_kind {
	PROGRESS_NOTE, /* a line that stays */
	PROGRESS_UPDATE, /* replaces the previous update; an empty one erases it */
};

typedef void (*progress_sink)(enum progress_kind kind, const char *text);

/* Sets the function that shows the messages. Until it is set, they are dropped. */
void progress_set_sink(progress_sink sink);

/* Announces a slow step, or something that the user should know. */
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says how far a slow step has come. Only a terminal shows it, until progress_done(). */
void progress_update(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_done(void);

#endif
