/* SPDX-License-Identifier: GPL-2.0 */
/* A module is built in a copy of its source. The copy is kept, so that the next build is quick. */
#ifndef MODLAB_MODSOURCE_COPY_H
#define MODLAB_MODSOURCE_COPY_H

#include "scripts/lib/modsource/source.h"

/*
 * Writes @source into the workspace @dir. Unchanged files and their objects are left alone. Call
 * modsource_copy_mark_intact() after the build has ended normally. Without that call, the next
 * modsource_copy() assumes that the copy is damaged, and deletes it first.
 */
[[nodiscard]] bool modsource_copy(const struct module_source *source, const char *dir,
				  GError **error);
[[nodiscard]] bool modsource_copy_mark_intact(const struct module_source *source, const char *dir,
					      GError **error);

/* Makes the next modsource_copy() delete the old copy in @dir first. */
void modsource_copy_invalidate(const char *dir);

#endif
