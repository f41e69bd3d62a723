/* SPDX-License-Identifier: GPL-2.0 */
/* Files, sysfs and procfs. Each case is a process, so what these return is never freed. */
#ifndef MODLAB_SELFTESTS_FILE_H
#define MODLAB_SELFTESTS_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "selftests/lib/text.h"

/* All of a file, with a NUL after it. NULL, with errno set, on failure. @size may be NULL. */
char *file_read(const char *path, size_t *size);
char *file_read_fd(int fd, size_t *size);

/* The same without its last newline. A failure reads as "<ENOENT>", so it can be compared. */
const char *file_text(const char *path);

/* Whether @text is NULL, or such a failure. */
bool file_failed(const char *text);

/* One write() to a file, which is made if need be. Returns 0 or a negative errno. */
int file_write(const char *path, const char *text);
int file_write_data(const char *path, const void *data, size_t size);

/* A dangling link exists too. */
bool file_exists(const char *path);

/* The permission bits, or a negative errno. */
int file_mode(const char *path);

/* The last component of a link's target, or "<ENOENT>" and the like. */
const char *file_link_name(const char *path);

/* The names in a folder, sorted, with spaces between them; or "<ENOENT>" and the like. */
const char *file_list(const char *path);

/* Makes a folder and its missing parents. Returns 0 or a negative errno. */
int file_make_dir(const char *path);

/* What a libc call has just returned, with a failure as a negative errno. */
int call_result(long status);

/* "0", "-ENOENT" or "256". */
const char *result_name(long result);

#endif
