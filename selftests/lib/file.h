/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads and writes files, including those in sysfs and procfs. Each case runs in a process of its
 * own, so it need not free the strings that these functions return.
 */
#ifndef MODLAB_SELFTESTS_FILE_H
#define MODLAB_SELFTESTS_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "selftests/lib/text.h"

/* Returns the whole content with a NUL after it, or NULL with errno set. @size may be NULL. */
char *file_read(const char *path, size_t *size);
char *file_read_fd(int fd, size_t *size);

/*
 * Returns the content without its last newline. After an error it returns the error's name, such as
 * "<ENOENT>", so that a check always has a string to compare.
 */
const char *file_text(const char *path);

/* Tells whether @text is NULL, or an error name such as "<ENOENT>". */
bool file_failed(const char *text);

/* Creates the file if it is missing, and calls write() once. Returns 0 or a negative errno. */
int file_write(const char *path, const char *text);
int file_write_data(const char *path, const void *data, size_t size);

/* A dangling symbolic link counts as existing. */
bool file_exists(const char *path);

/* Returns the permission bits, or a negative errno. */
int file_mode(const char *path);

/* Returns the last component of a symbolic link's target, or an error name such as "<ENOENT>". */
const char *file_link_name(const char *path);

/* Returns a folder's entries, sorted and separated by spaces, or an error name as above. */
const char *file_list(const char *path);

/* Makes a folder and its missing parents. Returns 0 or a negative errno. */
int file_make_dir(const char *path);

/* @status is the return value of a libc call. Returns -errno if it is negative, else @status. */
int call_result(long status);

/* Formats a result of call_result() as text: "0", "-ENOENT" or "256". */
const char *result_name(long result);

#endif
