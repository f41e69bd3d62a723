// SPDX-License-Identifier: GPL-2.0
/*
 * Each entry has a file NAME.lock, with two byte-range locks. They belong to the open file, so
 * they work between threads, and the kernel drops them when a holder dies. An entry is complete when
 * it has a manifest, which is written last.
 */
#include "scripts/lib/base/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"

#define MANIFEST ".manifest"
#define LOCK_SUFFIX ".lock"

/* This covers a kernel's image, config and indexes. To check all files would slow every run. */
static constexpr unsigned int QUICK_FILES = 128;
#define QUICK_END "end"

/* The manifest's line for a folder or a link starts with this text. */
#define NO_PLAIN_FILE "present/"

/* A link would not help a path that is BAD_FOR_KBUILD, since Kbuild resolves links. */
#define STAND_IN "/var/tmp/modlab-"

typedef FILE stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stream, fclose)

enum lock_byte {
	LOCK_USE, /* holders share this lock; eviction takes it exclusively */
	LOCK_CHANGE, /* held while the entry is written */
};

const char *cache_root(void)
{
	g_autofree char *root = g_build_filename(g_get_user_cache_dir(), "modlab", NULL);
	g_autofree char *path = g_canonicalize_filename(root, NULL);
	g_autofree char *stand_in = NULL;

	if (!strpbrk(path, BAD_FOR_KBUILD))
		return g_intern_string(path);
	stand_in = g_strdup_printf(STAND_IN "%u-%08x", geteuid(), g_str_hash(path));
	return g_intern_string(stand_in);
}

/* Anyone can make a folder in /var/tmp, and modlab runs programs from its cache. */
static bool root_is_ours(void)
{
	struct stat info;

	if (!g_str_has_prefix(cache_root(), STAND_IN))
		return true;
	mkdir(cache_root(), 0700);
	if (lstat(cache_root(), &info))
		return false;
	errno = EACCES;
	return S_ISDIR(info.st_mode) && info.st_uid == geteuid() && !(info.st_mode & 077);
}

static bool set_lock(int fd, int command, enum lock_byte byte, short type)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	return TEMP_FAILURE_RETRY(fcntl(fd, command, &lock)) == 0;
}

static char *lock_path(const char *kind, const char *name)
{
	return g_strdup_printf("%s/%s/%s" LOCK_SUFFIX, cache_root(), kind, name);
}

static struct cache_entry *unusable(struct cache_entry *entry, GError **error)
{
	fail(error, STATUS_UNTESTABLE,
	     "cannot use the cache in %s: %s\nMake room or write access there, or point XDG_CACHE_HOME at another folder.",
	     cache_root(), g_strerror(errno));
	cache_release(entry);
	return NULL;
}

/* Takes LOCK_USE. Returns NULL with no error if @command is F_OFD_SETLK and the lock is busy. */
static struct cache_entry *hold(const char *kind, const char *name, int command, short type,
				GError **error)
{
	g_autofree char *parent = g_build_filename(cache_root(), kind, NULL);
	g_autofree char *lock = lock_path(kind, name);
	struct stat info;

	for (;;) {
		struct cache_entry *entry = g_new0(struct cache_entry, 1);

		entry->path = g_build_filename(parent, name, NULL);
		entry->lock_fd = -1;
		if (root_is_ours() && !g_mkdir_with_parents(parent, 0700))
			entry->lock_fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		if (entry->lock_fd < 0)
			return unusable(entry, error);
		if (!set_lock(entry->lock_fd, command, LOCK_USE, type))
			return unusable(entry, errno == EAGAIN ? NULL : error);
		if (fstat(entry->lock_fd, &info))
			return unusable(entry, error);
		if (info.st_nlink) {
			futimens(entry->lock_fd, NULL);
			return entry;
		}
		/* The entry was evicted during the wait, so this lock file is no longer in use. */
		cache_release(entry);
	}
}

static bool lock_for_change(struct cache_entry *entry, const char *kind)
{
	if (set_lock(entry->lock_fd, F_OFD_SETLK, LOCK_CHANGE, F_WRLCK))
		return true;
	progress_update("waiting for another run to finish with the cached %s", kind);
	if (!set_lock(entry->lock_fd, F_OFD_SETLKW, LOCK_CHANGE, F_WRLCK))
		return false;
	progress_done();
	return true;
}

static char *manifest_line(const char *dir, const char *name, struct stat *info)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	if (lstat(path, info))
		return NULL;
	if (!S_ISREG(info->st_mode))
		return g_strconcat(NO_PLAIN_FILE, name, NULL);
	return g_strdup_printf("%jd %jd.%ld/%s", (intmax_t)info->st_size,
			       (intmax_t)info->st_mtim.tv_sec, info->st_mtim.tv_nsec, name);
}

static void add_children(GPtrArray *names, const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	g_autoptr(GPtrArray) children = NULL;

	if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return;
	children = fs_list_dir(path, NULL);
	for (guint i = 0; children && i < children->len; i++)
		g_ptr_array_add(names, g_build_filename(name, children->pdata[i], NULL));
}

/* Lists the files breadth first. QUICK_END ends the part that is checked at every use. */
static bool write_manifest(const char *dir, GError **error)
{
	g_autofree char *path = g_build_filename(dir, MANIFEST, NULL);
	g_autoptr(GPtrArray) names = fs_list_dir(dir, error);
	g_autoptr(GString) manifest = g_string_new(NULL);
	g_autoptr(GString) rest = g_string_new(NULL);
	guint quick;

	if (!names)
		return false;
	quick = MAX(names->len, QUICK_FILES);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *line = manifest_line(dir, name, &(struct stat){});

		if (!line || strchr(line, '\n'))
			continue;
		g_string_append_printf(i < quick ? manifest : rest, "%s\n", line);
		if (g_str_has_prefix(line, NO_PLAIN_FILE))
			add_children(names, dir, name);
	}
	g_string_append_printf(manifest, QUICK_END "\n%s", rest->str);
	return g_file_set_contents(path, manifest->str, (gssize)manifest->len, error);
}

/*
 * A file's ctime shows every change, because no tool can set it back. But it is useless in a cache
 * that was copied or restored. There, the manifest's ctime is later than its mtime.
 */
static bool was_touched(const struct stat *file, const struct stat *manifest)
{
	if (!S_ISREG(file->st_mode) || manifest->st_ctime - manifest->st_mtime > 1)
		return false;
	if (file->st_ctime != manifest->st_ctime)
		return file->st_ctime > manifest->st_ctime;
	return file->st_ctim.tv_nsec > manifest->st_ctim.tv_nsec;
}

/* Returns the name of the first file in @dir that differs from the manifest, or NULL. */
static char *find_damage(const char *dir, bool in_depth)
{
	g_autofree char *path = g_build_filename(dir, MANIFEST, NULL);
	g_autoptr(stream) manifest = fopen(path, "re");
	g_autofree char *line = NULL;
	struct stat written, info;
	bool has_end = false;
	size_t room = 0;

	if (!manifest || fstat(fileno(manifest), &written))
		return g_strdup(MANIFEST);
	while ((in_depth || !has_end) && getline(&line, &room, manifest) > 0) {
		const char *slash = strchr(line, '/');
		g_autofree char *now = NULL;

		g_strdelimit(line, "\n", '\0');
		if (!slash) {
			has_end |= g_str_equal(line, QUICK_END);
			continue;
		}
		now = manifest_line(dir, slash + 1, &info);
		if (g_strcmp0(now, line) || (in_depth && was_touched(&info, &written)))
			return g_strdup(slash + 1);
	}
	return has_end ? NULL : g_strdup(MANIFEST);
}

static bool is_whole(const char *dir)
{
	g_autofree char *damaged = find_damage(dir, false);

	return !damaged;
}

char *cache_entry_dir(const char *path)
{
	size_t length = strlen(cache_root());
	const char *name;

	if (strncmp(path, cache_root(), length) || path[length] != '/')
		return NULL;
	name = strchr(path + length + 1, '/');
	return name ? g_strndup(path, strchrnul(name + 1, '/') - path) : NULL;
}

bool cache_verify(const char *path, GError **error)
{
	g_autofree char *dir = cache_entry_dir(path);
	g_autofree char *damaged = dir ? find_damage(dir, true) : NULL;

	if (!damaged)
		return true;
	cache_discard(&(struct cache_entry){ .path = dir });
	return fail(
		error, STATUS_UNTESTABLE,
		"modlab's cache is damaged: %s/%s has changed or gone\nRun the command again, which makes that part of the cache afresh.",
		dir, damaged);
}

static bool refill(struct cache_entry *entry, cache_fill_fn fill, void *data, GError **error)
{
	cache_discard(entry);
	if (fs_remove_tree(entry->path, error) && fs_make_dir(entry->path, error) &&
	    fill(entry->path, data, error) && write_manifest(entry->path, error))
		return true;
	(void)fs_remove_tree(entry->path, NULL);
	return false;
}

struct cache_entry *cache_get(const char *kind, const char *name, cache_fill_fn fill, void *data,
			      GError **error)
{
	g_autoptr(cache_entry) entry = hold(kind, name, F_OFD_SETLKW, F_RDLCK, error);

	if (!entry || is_whole(entry->path))
		return g_steal_pointer(&entry);
	if (!fill)
		return NULL;
	if (!lock_for_change(entry, kind))
		return unusable(g_steal_pointer(&entry), error);
	if (!is_whole(entry->path) && !refill(entry, fill, data, error))
		return NULL;
	cache_share(entry);
	return g_steal_pointer(&entry);
}

struct cache_entry *cache_workspace(const char *kind, const char *name, GError **error)
{
	struct cache_entry *entry = hold(kind, name, F_OFD_SETLKW, F_RDLCK, error);

	if (entry && (!lock_for_change(entry, kind) || g_mkdir_with_parents(entry->path, 0755)))
		return unusable(entry, error);
	return entry;
}

void cache_share(struct cache_entry *workspace)
{
	set_lock(workspace->lock_fd, F_OFD_SETLK, LOCK_CHANGE, F_UNLCK);
}

void cache_discard(struct cache_entry *entry)
{
	g_autofree char *manifest = g_build_filename(entry->path, MANIFEST, NULL);

	unlink(manifest);
}

void cache_release(struct cache_entry *entry)
{
	if (!entry)
		return;
	if (entry->lock_fd >= 0)
		close(entry->lock_fd);
	g_free(entry->path);
	g_free(entry);
}

gint64 cache_last_used(const char *kind, const char *name)
{
	g_autofree char *lock = lock_path(kind, name);
	struct stat info;

	return stat(lock, &info) ? 0 : info.st_mtim.tv_sec;
}

bool cache_evict(const char *kind, const char *name, GError **error)
{
	g_autoptr(cache_entry) entry = hold(kind, name, F_OFD_SETLK, F_WRLCK, error);
	g_autofree char *lock = lock_path(kind, name);

	if (!entry)
		return false;
	cache_discard(entry);
	if (!fs_remove_tree(entry->path, error))
		return false;
	unlink(lock);
	return true;
}

static void clear_item(void *item)
{
	g_free(((struct cache_item *)item)->name);
}

static int compare_newest_first(const void *a, const void *b)
{
	const struct cache_item *left = a, *right = b;

	return (left->last_used < right->last_used) - (left->last_used > right->last_used);
}

GArray *cache_list(const char *kind)
{
	g_autofree char *dir = g_build_filename(cache_root(), kind, NULL);
	GArray *items = g_array_new(FALSE, FALSE, sizeof(struct cache_item));
	g_autoptr(GPtrArray) names = fs_list_dir(dir, NULL);

	g_array_set_clear_func(items, clear_item);
	for (guint i = 0; names && i < names->len; i++) {
		const char *lock = names->pdata[i];
		struct cache_item item;

		if (!g_str_has_suffix(lock, LOCK_SUFFIX) || *lock == '.')
			continue;
		item.name = g_strndup(lock, strlen(lock) - strlen(LOCK_SUFFIX));
		item.last_used = cache_last_used(kind, item.name);
		g_array_append_val(items, item);
	}
	g_array_sort(items, compare_newest_first);
	return items;
}

void cache_keep_newest(const char *kind, unsigned int keep)
{
	g_autoptr(GArray) items = cache_list(kind);

	for (guint i = 0; i < items->len; i++) {
		const char *name = g_array_index(items, struct cache_item, i).name;
		g_autofree char *path = g_build_filename(cache_root(), kind, name, NULL);

		/* A failed fill leaves only its lock file, which nothing else would remove. */
		if (keep && !access(path, F_OK))
			keep--;
		else
			(void)cache_evict(kind, name, NULL);
	}
}
