/* SPDX-License-Identifier: GPL-2.0 */
/* Making Debian's programs run from the cache, with the libraries of their own suite. */
#ifndef MODLAB_APT_RELOCATE_H
#define MODLAB_APT_RELOCATE_H

#include "scripts/lib/base/error.h"

/*
 * Edits the programs in the cache entry @entry so that they use the dynamic loader and the
 * libraries that are unpacked in @root. They then run on a host with an older C library, and need
 * neither root privileges nor a namespace.
 */
[[nodiscard]] bool apt_relocate_programs(const char *entry, const char *root, GError **error);

/* Whether @entry has been moved since its programs were edited. If so, they no longer run. */
bool apt_relocate_has_moved(const char *entry);

#endif
