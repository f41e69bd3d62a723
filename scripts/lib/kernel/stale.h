/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Build products that make would wrongly take for up to date: those of a source that was replaced
 * by an older file, and those that were half written when a build was killed.
 */
#ifndef MODLAB_KERNEL_STALE_H
#define MODLAB_KERNEL_STALE_H

#include "scripts/lib/base/error.h"

/*
 * Makes Kbuild rebuild the stale files in @output. @listing is that of struct tree, and @state is
 * a folder for modlab's records. If @can_change is false, the listing is saved but not compared.
 */
[[nodiscard]] bool kernel_stale_forget(const char *state, const char *output,
				       const GString *listing, bool can_change, GError **error);

/*
 * Call these before and after each make; a make that has no end counts as killed. make and its
 * jobs must hold a shared flock(2) on the file that kernel_stale_begin() returns.
 */
[[nodiscard]] char *kernel_stale_begin(const char *state, GError **error);
void kernel_stale_end(const char *state);
bool kernel_stale_is_settled(const char *state);

/* Copies the records along with an output folder. No make may be unfinished in that folder. */
[[nodiscard]] bool kernel_stale_copy(const char *from_state, const char *to_state, GError **error);

#endif
