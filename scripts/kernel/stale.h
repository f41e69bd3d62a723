/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Build products that make would wrongly take for up to date: those of a source that was replaced
 * by an older file, and those that were half written when a build was killed.
 */
#ifndef MODLAB_KERNEL_STALE_H
#define MODLAB_KERNEL_STALE_H

#include "scripts/base/error.h"

/*
 * Sees to it that Kbuild makes the stale files in @output again. @listing is as in struct tree,
 * and @state is a folder for our records. Unless the source @can_change, the listing is only kept.
 */
[[nodiscard]] bool stale_forget(const char *state, const char *output, const GString *listing,
				bool can_change, GError **error);

/*
 * Bracket each make. Without the second call, it counts as killed. The first returns the path of
 * a file on which make and its jobs must hold a shared flock(2), to show that they are still there.
 */
[[nodiscard]] char *stale_begin(const char *state, GError **error);
void stale_end(const char *state);
bool stale_is_settled(const char *state);

/* For an output that is copied while it is settled. */
[[nodiscard]] bool stale_copy(const char *from_state, const char *to_state, GError **error);

#endif
