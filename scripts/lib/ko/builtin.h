/* SPDX-License-Identifier: GPL-2.0 */
/* Reads Kbuild's lists of the modules that are built into a kernel. */
#ifndef MODLAB_KO_BUILTIN_H
#define MODLAB_KO_BUILTIN_H

#include "scripts/lib/ko/ko.h"

struct ko_builtin {
	char *name;
	char *file; /* from modules.builtin; NULL if the code cannot be built as a module */
	GPtrArray *tags; /* "key=value" strings from modules.builtin.modinfo */
};

/*
 * Returns an array of struct ko_builtin. @dir is a kernel's build folder or lib/modules/RELEASE.
 * The array is empty if @dir has no such lists.
 */
GPtrArray *ko_builtins(const char *dir);

/* Returns the value of the first tag with @key, or NULL. */
const char *ko_builtin_tag(const struct ko_builtin *module, const char *key);

#endif
