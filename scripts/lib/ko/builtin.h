/* SPDX-License-Identifier: GPL-2.0 */
/* The modules that are linked into a kernel, as Kbuild lists them beside it. */
#ifndef MODLAB_KO_BUILTIN_H
#define MODLAB_KO_BUILTIN_H

#include "scripts/lib/ko/ko.h"

struct ko_builtin {
	char *name;
	char *file; /* from modules.builtin; NULL for code that has tags but can be no module */
	GPtrArray *tags; /* of "key=value", from modules.builtin.modinfo */
};

/* Of struct ko_builtin, from a build folder or lib/modules/RELEASE. Empty if it has no lists. */
GPtrArray *ko_builtins(const char *dir);

/* The first value, or NULL. */
const char *ko_builtin_tag(const struct ko_builtin *module, const char *key);

#endif
