/* SPDX-License-Identifier: GPL-2.0 */
/* The copy of a module's source in which it is built, and which is kept between builds. */
#ifndef MODLAB_KERNEL_MODULE_COPY_H
#define MODLAB_KERNEL_MODULE_COPY_H

#include "scripts/kernel/module_source.h"

/*
 * Brings the copy in @dir up to date, leaving unchanged files and their objects alone. Unless
 * module_source_settle() follows, the next call takes the copy for damaged and starts afresh.
 */
[[nodiscard]] bool module_source_copy(const struct module_source *source, const char *dir,
				      GError **error);
[[nodiscard]] bool module_source_settle(const struct module_source *source, const char *dir,
					GError **error);

/* Makes the next copy in @dir start afresh. Returns whether it would have been an update. */
bool module_source_unsettle(const char *dir);

#endif
