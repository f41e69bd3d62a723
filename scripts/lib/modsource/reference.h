/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the files outside a module's folder, and in its hidden folders, that its build needs. */
#ifndef MODLAB_MODSOURCE_REFERENCE_H
#define MODLAB_MODSOURCE_REFERENCE_H

#include "scripts/lib/modsource/source.h"

/* Adds what the code, makefiles and scripts of @source name, and then what that names. */
[[nodiscard]] bool modsource_reference_follow(struct module_source *source, GError **error);

/* The text of a makefile or script without comments, and with continued lines joined. */
char *modsource_reference_plain_text(const char *text);

#endif
