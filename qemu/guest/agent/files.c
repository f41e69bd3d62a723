// SPDX-License-Identifier: GPL-2.0
/* Files from the host. The first error of a batch is kept, and reported at its end. */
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
static char first_error[PATH_MAX + 128];

static void note_error(void)
{
	if (!*first_error)
		snprintf(first_error, sizeof(first_error), "%s: %s", current_path, strerror(errno));
}

static void close_current(void)
{
	if (current_fd >= 0)
		close(current_fd);
	current_fd = -1;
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

void files_begin(char *payload)
{
	mode_t mode = *(uint32_t *)payload;
	char *path = payload + sizeof(uint32_t);

	close_current();
	memccpy(current_path, path, '\0', sizeof(current_path) - 1);
	if (create(path, mode))
		return;
	/* Replace rather than overwrite: the old one may be a link to busybox. */
	if (errno == EEXIST)
		unlink(path);
	else
		make_parents(path);
	if (!create(path, mode))
		note_error();
}

void files_append(const char *data, size_t size)
{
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
