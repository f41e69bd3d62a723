/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a module's source into memory, so that modlab can edit it and build a copy of it. */
#ifndef MODLAB_MODSOURCE_SOURCE_H
#define MODLAB_MODSOURCE_SOURCE_H

#include "scripts/lib/modsource/files.h"

/* Cached messages and compiler commands have this placeholder for the source's folder. */
#define MODULE_SOURCE_DIR "/module-source"

/* A build's workspace has this subfolder. A file /a/b.c is copied to tree/a/b.c. */
#define MODULE_TREE "tree"

/*
 * Reads @path, which is a .c file or a folder, and the other files that it refers to. modlab's
 * own headers, such as compat.h, are added in the folder "../include".
 */
[[nodiscard]] struct module_source *modsource_read(const char *path, bool confined, GError **error);
void modsource_free(struct module_source *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_source, modsource_free)

/* Returns all makefiles and dkms.conf as one text, with no comments and no continued lines. */
char *modsource_makefiles(const struct module_source *source);

/* Replaces each match of the regular expression @pattern in the makefiles and in dkms.conf. */
void modsource_edit_makefiles(struct module_source *source, const char *pattern,
			      const char *replacement);

/* Appends @text to each file that Kbuild might read: those named Kbuild or Makefile. */
void modsource_extend_kbuild(struct module_source *source, const char *text);

/* Adds the names and contents of all files to a cache key. */
void modsource_add_to_key(const struct module_source *source, GChecksum *key);

#endif
