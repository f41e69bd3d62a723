/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel source tree, and the tree of symbolic links through which it is built. With the links,
 * modlab never writes to the source. They also hide from Kbuild the user's own build products and
 * any space in the path, and they let modlab add makefiles.
 */
#ifndef MODLAB_KERNEL_TREE_H
#define MODLAB_KERNEL_TREE_H

#include "scripts/lib/base/error.h"

/* At the top of a tree of links, this name is reserved for Kbuild's output folder. */
#define TREE_OUTPUT "build"

struct tree {
	char *dir;
	GString *listing; /* a line for each source file: its state, a tab and its path */
	GChecksum *headers_key; /* covers the files that can affect an external module */
	GPtrArray *links; /* the paths that are linked, each a file or a whole folder */
};

/* Lists the source files below @dir, which must be an absolute path. */
[[nodiscard]] struct tree *kernel_tree_scan(const char *dir, GError **error);
void kernel_tree_free(struct tree *tree);

typedef struct tree source_tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_tree, kernel_tree_free)

/* The set of the options that the tree's Kconfig files define, named without "CONFIG_". */
GHashTable *kernel_tree_config_options(const struct tree *tree);

/* Makes the links in @dir. Everything else there is removed, except TREE_OUTPUT. */
[[nodiscard]] bool kernel_tree_link(const struct tree *tree, const char *dir, GError **error);

/* Appends @text to the makefile of @folder in the tree of links @dir, if that folder exists. */
[[nodiscard]] bool kernel_tree_extend_makefile(const char *dir, const char *folder,
					       const char *text, GError **error);

#endif
