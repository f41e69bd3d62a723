/* SPDX-License-Identifier: GPL-2.0 */
/* Cache keys: a digest of everything that can change what is cached. */
#ifndef MODLAB_BASE_KEY_H
#define MODLAB_BASE_KEY_H

#include "scripts/lib/base/error.h"

GChecksum *key_new(void);

void key_add(GChecksum *key, const char *format, ...) G_GNUC_PRINTF(2, 3);
void key_add_data(GChecksum *key, const void *data, size_t size);

/* @strings is NULL-terminated, or NULL. */
void key_add_strings(GChecksum *key, const char *const *strings);

/* Adds the file's inode, size and change time, or a mark if it is missing. It is not read. */
void key_add_stat(GChecksum *key, const char *path);

/*
 * Adds the content of a file, or the relative names and contents of all files in a folder, so that
 * the key does not depend on their location. In a folder, it skips files that are named like
 * Kbuild's output.
 */
[[nodiscard]] bool key_add_content(GChecksum *key, const char *path, GError **error);

/* Returns the key as a file name. Nothing can be added afterwards. */
char *key_finish(GChecksum *key);

#endif
