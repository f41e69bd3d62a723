// SPDX-License-Identifier: GPL-2.0
/* Stores a batch of files from the host, and reports the first error at the end of the batch. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char current_path[PATH_MAX];
static int current_fd = -1;
static off_t old_bytes_left; /* how much of the overwritten file's old content remains */
static char first_error[PATH_MAX + 128];

static void note_error(void)
{
	if (!*first_error)
		snprintf(first_error, sizeof(first_error), "%s: %s", current_path, strerror(errno));
}

static void close_current(void)
{
	if (current_fd < 0)
		return;
	if (old_bytes_left > 0 && ftruncate(current_fd, lseek(current_fd, 0, SEEK_CUR)))
		note_error();
	close(current_fd);
	current_fd = -1;
	old_bytes_left = 0;
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

static bool create(const char *path, mode_t mode)
{
	if (S_ISLNK(mode))
		return !symlink(path + strlen(path) + 1, path);
	current_fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 07777);
	return current_fd >= 0;
}

/* Under emulation, this is faster than replacing the file. Most runs overwrite depmod's indexes. */
static bool overwrite(const char *path, mode_t mode)
{
	struct stat old;

	if (lstat(path, &old) || !S_ISREG(mode) || old.st_mode != mode || old.st_nlink != 1)
		return false;
	current_fd = open(path, O_WRONLY | O_CLOEXEC);
	old_bytes_left = current_fd < 0 ? 0 : old.st_size;
	return current_fd >= 0;
}

void files_begin(char *payload)
{
	mode_t mode = *(uint32_t *)payload;
	char *path = payload + sizeof(uint32_t);

	close_current();
	memccpy(current_path, path, '\0', sizeof(current_path) - 1);
	if (overwrite(path, mode) || create(path, mode))
		return;
	/* An existing file is removed, since it may be a link to busybox or a running program. */
	if (errno == EEXIST)
		unlink(path);
	else
		make_parents(path);
	if (!create(path, mode))
		note_error();
}

void files_append(const char *data, size_t size)
{
	old_bytes_left -= (off_t)size;
	if (current_fd >= 0 && !write_all(current_fd, data, size)) {
		note_error();
		close_current();
	}
}

void files_end(void)
{
	close_current();
	link_send(FRAME_DONE, first_error, strlen(first_error));
	*first_error = '\0';
}
