// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "selftests/lib/file.h"
#include "selftests/lib/system.h"

int call_result(long status)
{
	return status < 0 ? -errno : (int)status;
}

const char *result_name(long result)
{
	const char *name = result < 0 && result > -4096 ? strerrorname_np((int)-result) : NULL;

	return name ? format("-%s", name) : format("%ld", result);
}

static const char *failure_text(void)
{
	return format("<%s>", strerrorname_np(errno));
}

bool file_failed(const char *text)
{
	return !text || !fnmatch("<E*[A-Z]>", text, 0);
}

char *file_read_fd(int fd, size_t *size)
{
	size_t capacity = 0, used = 0;
	char *data = NULL;
	ssize_t count;

	do {
		/* A sysfs attribute must be read in one call, so keep room for a page. */
		if (capacity - used <= 4096) {
			capacity = capacity * 2 ?: 8192;
			data = realloc(data, capacity);
			if (!data)
				case_broken("out of memory");
		}
		count = read(fd, data + used, capacity - used - 1);
		if (count < 0) {
			free(data);
			return NULL;
		}
		used += count;
	} while (count);

	data[used] = '\0';
	if (size)
		*size = used;
	return data;
}

char *file_read(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *data;

	if (fd < 0)
		return NULL;
	data = file_read_fd(fd, size);
	close(fd);
	return data;
}

const char *file_text(const char *path)
{
	size_t size;
	char *text = file_read(path, &size);

	if (!text)
		return failure_text();
	if (size && text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}

int file_write_data(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	ssize_t count;

	/* With O_CREAT from the start, a missing sysfs file would give EACCES and not ENOENT. */
	if (fd < 0 && errno == ENOENT) {
		fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
		if (fd < 0)
			return errno == EACCES ? -ENOENT : -errno;
	}
	if (fd < 0)
		return -errno;

	count = write(fd, data, size);
	if (count < 0)
		count = -errno;
	close(fd);
	if (count < 0)
		return (int)count;
	return (size_t)count == size ? 0 : -EIO;
}

int file_write(const char *path, const char *text)
{
	return file_write_data(path, text, strlen(text));
}

int file_mode(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? -errno : (int)(status.st_mode & 07777);
}

bool file_exists(const char *path)
{
	return file_mode(path) >= 0;
}

const char *file_link_name(const char *path)
{
	char target[PATH_MAX] = "";

	if (readlink(path, target, sizeof(target) - 1) < 0)
		return failure_text();
	return format("%s", basename(target));
}

static int is_real_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

const char *file_list(const char *path)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_real_entry, alphasort);
	char *names = NULL;
	size_t size;
	FILE *stream;

	if (count < 0)
		return failure_text();
	stream = open_memstream(&names, &size);
	for (int i = 0; i < count; i++) {
		fprintf(stream, "%s%s", i ? " " : "", entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	fclose(stream);
	return names;
}

int file_make_dir(const char *path)
{
	const char *end = path;

	do {
		char *parent;
		int result;

		end = strchrnul(end + 1, '/');
		parent = format("%.*s", (int)(end - path), path);
		result = mkdir(parent, 0755) && errno != EEXIST ? -errno : 0;
		free(parent);
		if (result)
			return result;
	} while (*end);
	return 0;
}
