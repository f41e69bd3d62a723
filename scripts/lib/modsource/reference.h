/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the files that a module's build needs from hidden folders or from outside its folder. */
#ifndef MODLAB_MODSOURCE_REFERENCE_H
#define MODLAB_MODSOURCE_REFERENCE_H

#include "scripts/lib/modsource/files.h"

/* Adds the files that the code, makefiles and scripts of @source refer to, recursively. */
[[nodiscard]] bool modsource_reference_follow(struct module_source *source, GError **error);

/* Returns the @text of a makefile or script without comments, and with continued lines joined. */
char *modsource_reference_plain_text(const char *text);

#endif
