/* SPDX-License-Identifier: GPL-2.0 */
/* Files and folders on the host. */
#ifndef MODLAB_BASE_FS_H
#define MODLAB_BASE_FS_H

#include "scripts/lib/base/error.h"

/*
 * Returns the full path of one of modlab's own files; @relative starts at the top of the checkout.
 * An installed modlab has the same layout, so the top is always the parent of the program's folder.
 */
char *fs_data_path(const char *relative);

/* Makes @path and its missing parents. */
[[nodiscard]] bool fs_make_dir(const char *path, GError **error);

/* Makes the symbolic link @path, and its missing parents. */
[[nodiscard]] bool fs_make_link(const char *target, const char *path, GError **error);

/* Removes @path and all below it without following links. A missing @path is no error. */
[[nodiscard]] bool fs_remove_tree(const char *path, GError **error);

/* Lists the names in @dir, sorted. */
[[nodiscard]] GPtrArray *fs_list_dir(const char *dir, GError **error);

/* Lists the files and links below @dir, as sorted relative paths. Links are not followed. */
[[nodiscard]] GPtrArray *fs_list_tree(const char *dir, GError **error);

/* Returns the content of the file at @path, with a NUL after it. */
[[nodiscard]] char *fs_read_text(const char *path, GError **error);

/* Copies content and permissions, making the parents of @to. */
[[nodiscard]] bool fs_copy_file(const char *from, const char *to, GError **error);

/* Writes all of @data, waiting if @fd is non-blocking. On failure errno is set. */
bool fs_write_all(int fd, const void *data, size_t size);

#endif
