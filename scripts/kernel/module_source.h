/* SPDX-License-Identifier: GPL-2.0 */
/* A module's source, read into memory so that it is built from a copy. */
#ifndef MODLAB_KERNEL_MODULE_SOURCE_H
#define MODLAB_KERNEL_MODULE_SOURCE_H

#include "scripts/base/error.h"

/* Where the source's own folder lies in a copy: deep enough for headers in "../../..". */
#define MODULE_SOURCE_DIR "tree/up/up/src"

struct source_file {
	char *data; /* NUL-terminated */
	size_t size;
	bool executable;
};

struct module_source {
	char *path; /* as the user gave it */
	char *dir; /* the folder, or that of a single file; absolute */
	bool confined; /* not trusted to name files outside its folder, headers excepted */
	GTree *files; /* of struct source_file, by path in the copy */
	size_t size;
	unsigned int c_files;
	unsigned int folders;
};

#define for_each_file(node, source)                                      \
	for (GTreeNode *node = g_tree_node_first((source)->files); node; \
	     node = g_tree_node_next(node))

/* @path is a .c file or a folder. modlab's own headers are added as "../include". */
[[nodiscard]] struct module_source *module_source_read(const char *path, bool confined,
						       GError **error);
void module_source_free(struct module_source *source);

typedef struct module_source module_source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_source, module_source_free)

/* The content of a file, named relative to the source's folder; NULL if there is none. */
const char *module_source_text(const struct module_source *source, const char *name);

/* Replaces each match of @pattern in the makefiles and in dkms.conf. */
void module_source_edit_makefiles(struct module_source *source, const char *pattern,
				  const char *replacement);

/* The other C files in the folder of @file that export one of @symbols, which are comma-separated. */
GPtrArray *module_source_exporters(const char *file, const char *symbols);

/* Whether @path is @dir or lies below it, going by their text alone. */
bool module_path_is_within(const char *path, const char *dir);

void module_source_add_to_key(const struct module_source *source, GChecksum *key);

#endif
