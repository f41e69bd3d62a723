/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A built file is stale if make wrongly treats it as up to date. That happens if its source file
 * was replaced by an older file, or if a build was killed while it wrote the file.
 */
#ifndef MODLAB_KERNEL_STALE_H
#define MODLAB_KERNEL_STALE_H

#include "scripts/lib/base/error.h"

/*
 * Makes Kbuild rebuild the stale files in @output. @listing comes from struct tree, and @state is a
 * folder for modlab's records. If @can_change is false, the listing is saved but not compared.
 */
[[nodiscard]] bool kernel_stale_forget(const char *state, const char *output,
				       const GString *listing, bool can_change, GError **error);

/*
 * Call these before and after each make; without kernel_stale_end(), the make counts as killed.
 * make and its jobs must hold a shared flock(2) on the file that kernel_stale_begin() returns.
 */
[[nodiscard]] char *kernel_stale_begin(const char *state, GError **error);
void kernel_stale_end(const char *state);
bool kernel_stale_is_settled(const char *state);

/* Copies the records along with an output folder. The last make there must have ended. */
[[nodiscard]] bool kernel_stale_copy(const char *from_state, const char *to_state, GError **error);

#endif
