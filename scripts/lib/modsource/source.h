/* SPDX-License-Identifier: GPL-2.0 */
/* A module's source, read into memory so that it is built from a copy. */
#ifndef MODLAB_MODSOURCE_SOURCE_H
#define MODLAB_MODSOURCE_SOURCE_H

#include <time.h>

#include "scripts/lib/base/error.h"

/* With a slash before it, this stands for the source's folder in the files of a result. */
#define MODULE_SOURCE_DIR "module-source"

/* The folder of a workspace that stands for the host's root. */
#define MODULE_TREE "tree"

struct source_file {
	char *data; /* NUL-terminated */
	size_t size;
	bool executable;
	struct timespec modified;
};

struct module_source {
	char *path; /* as the user gave it */
	char *dir; /* the folder, or that of a single file; absolute */
	char *place; /* where the copy of that folder lies in a workspace */
	bool confined; /* not trusted to name any file that it likes */
	bool uses_git; /* a makefile or script mentions it */
	/*
	 * Each struct source_file, by its name relative to @dir. A file with an absolute name is
	 * read where it lies, and is here only to count in the key.
	 */
	GTree *files;
	GPtrArray *left_out; /* what plain make would see and this build does not, in words */
	size_t size;
	unsigned int c_files;
	unsigned int folders;
};

#define for_each_file(node, source)                                      \
	for (GTreeNode *node = g_tree_node_first((source)->files); node; \
	     node = g_tree_node_next(node))

/* @path is a .c file or a folder. modlab's own headers are added as "../include". */
[[nodiscard]] struct module_source *modsource_read(const char *path, bool confined, GError **error);
void modsource_free(struct module_source *source);

typedef struct module_source module_source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_source, modsource_free)

/* The content of a file, named relative to the source's folder; NULL if there is none. */
const char *modsource_text(const struct module_source *source, const char *name);

/* The makefiles and dkms.conf as one text, without comments and with continued lines joined. */
char *modsource_makefiles(const struct module_source *source);

/* Replaces each match of @pattern in the makefiles and in dkms.conf. */
void modsource_edit_makefiles(struct module_source *source, const char *pattern,
			      const char *replacement);

/* Appends @text to each file that Kbuild may read: those named Kbuild or Makefile. */
void modsource_extend_kbuild(struct module_source *source, const char *text);

/* Adds @what to the list of things that are left out, unless it is there already. */
void modsource_leave_out(struct module_source *source, const char *what);

void modsource_add_to_key(const struct module_source *source, GChecksum *key);

/* For module_reference.c. A @name is relative to the source's folder, or absolute. */
[[nodiscard]] bool modsource_add_file(struct module_source *source, const char *name,
				      GError **error);

/* Adds the files whose names end in @suffix, down to @depth levels below the folder @name. */
[[nodiscard]] bool modsource_add_folder(struct module_source *source, const char *name,
					const char *suffix, unsigned int depth, GError **error);

#endif
