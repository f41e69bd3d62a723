// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/base/fs.h"

#include <errno.h>
#include <fts.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/text.h"

char *fs_data_path(const char *relative)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *top = g_canonicalize_filename("../..", program);

	return g_build_filename(top, relative, NULL);
}

bool fs_make_dir(const char *path, GError **error)
{
	if (g_mkdir_with_parents(path, 0755))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", path);
	return true;
}

bool fs_make_link(const char *target, const char *path, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (!fs_make_dir(parent, error))
		return false;
	if (symlink(target, path))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", path);
	return true;
}

static int compare_nodes(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *open_tree(const char *path, int flags)
{
	char *const roots[] = { (char *)path, NULL };

	return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | flags, compare_nodes);
}

bool fs_remove_tree(const char *path, GError **error)
{
	FTS *tree = open_tree(path, FTS_XDEV);
	bool ok = true;
	FTSENT *node;

	if (!tree)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot remove %s", path);
	while (ok && (node = fts_read(tree))) {
		/* Copies of a read-only tree are read-only too. */
		if (node->fts_info == FTS_D)
			chmod(node->fts_path, 0700);
		else if (remove(node->fts_path) && errno != ENOENT)
			ok = fail_errno(error, STATUS_UNTESTABLE, "cannot remove %s",
					node->fts_path);
	}
	fts_close(tree);
	return ok;
}

GPtrArray *fs_list_dir(const char *dir, GError **error)
{
	g_autoptr(GDir) stream = g_dir_open(dir, 0, error);
	GPtrArray *names;
	const char *name;

	if (!stream)
		return NULL;
	names = g_ptr_array_new_with_free_func(g_free);
	while ((name = g_dir_read_name(stream)))
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, text_compare);
	return names;
}

GPtrArray *fs_list_tree(const char *dir, GError **error)
{
	g_autofree char *top = g_build_filename(dir, ".", NULL);
	FTS *tree = open_tree(top, FTS_NOSTAT);
	GPtrArray *paths;
	FTSENT *node;

	if (!tree) {
		fail_errno(error, STATUS_UNTESTABLE, "cannot read %s", dir);
		return NULL;
	}
	paths = g_ptr_array_new_with_free_func(g_free);
	while (paths && (node = fts_read(tree))) {
		int kind = node->fts_info;

		if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
			errno = node->fts_errno;
			fail_errno(error, STATUS_UNTESTABLE, "cannot read %s", node->fts_path);
			g_clear_pointer(&paths, g_ptr_array_unref);
		} else if (kind != FTS_D && kind != FTS_DP) {
			g_ptr_array_add(paths, g_strdup(node->fts_path + strlen(top) + 1));
		}
	}
	fts_close(tree);
	return paths;
}

char *fs_read_text(const char *path, GError **error)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, error) ? text : NULL;
}

bool fs_copy_file(const char *from, const char *to, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
	g_autofree char *parent = g_path_get_dirname(to);
	struct stat info;

	if (!file || !fs_make_dir(parent, error))
		return false;
	if (stat(from, &info))
		return fail_errno(error, STATUS_UNTESTABLE, "cannot read %s", from);
	return g_file_set_contents_full(to, g_mapped_file_get_contents(file),
					(gssize)g_mapped_file_get_length(file),
					G_FILE_SET_CONTENTS_CONSISTENT,
					(int)(info.st_mode & 0777) | 0200, error);
}

bool fs_write_all(int fd, const void *data, size_t size)
{
	const char *next = data;

	while (size) {
		struct pollfd writable = { .fd = fd, .events = POLLOUT };
		ssize_t written = write(fd, next, size);

		if (written >= 0) {
			next += written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}
