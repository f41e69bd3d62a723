/* SPDX-License-Identifier: GPL-2.0 */
/* The copy of a module's source in which it is built, and which is kept between builds. */
#ifndef MODLAB_MODSOURCE_COPY_H
#define MODLAB_MODSOURCE_COPY_H

#include "scripts/lib/modsource/source.h"

/*
 * Brings the copy in @dir up to date, leaving unchanged files and their objects alone. Unless
 * modsource_settle() follows, the next call takes the copy for damaged and starts afresh.
 */
[[nodiscard]] bool modsource_copy(const struct module_source *source, const char *dir,
				  GError **error);
[[nodiscard]] bool modsource_settle(const struct module_source *source, const char *dir,
				    GError **error);

/* Makes the next copy in @dir start afresh. Returns whether it would have been an update. */
bool modsource_unsettle(const char *dir);

#endif
