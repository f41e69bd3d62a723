/* SPDX-License-Identifier: GPL-2.0 */
/* Files for a guest. Parent folders are made as needed; a later file replaces an earlier one. */
#ifndef MODLAB_BASE_FILESET_H
#define MODLAB_BASE_FILESET_H

#include <sys/stat.h>

#include "scripts/lib/base/cache.h"

struct fileset_file {
	char *path; /* absolute, in the guest */
	mode_t mode; /* S_IFREG or S_IFLNK, with the permissions */
	char *source; /* the host file to copy, which is not read until it is needed; or NULL */
	GBytes *data; /* the content if there is no source, or a symbolic link's target */
};

struct fileset {
	GPtrArray *files; /* of struct fileset_file, in the order added */
	GPtrArray *held; /* the cache entries that contain the source files */
};

struct fileset *fileset_new(void);
void fileset_free(struct fileset *set);

typedef struct fileset fileset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fileset, fileset_free)

void fileset_add_file(struct fileset *set, const char *path, mode_t permissions,
		      const char *source);

/* Copies @data. If @size is -1, @data is a string. */
void fileset_add_data(struct fileset *set, const char *path, mode_t permissions, const void *data,
		      gssize size);

void fileset_add_link(struct fileset *set, const char *path, const char *target);

/* Adds the files and links below the host folder @source, under @path. */
[[nodiscard]] bool fileset_add_tree(struct fileset *set, const char *path, const char *source,
				    GError **error);

/* Adds the files of @other, which must outlive @set. */
void fileset_add_all(struct fileset *set, const struct fileset *other);

/* Takes ownership of @entry, so that it is not evicted before the files have been read. */
void fileset_hold(struct fileset *set, struct cache_entry *entry);

/* Returns a file's content or a link's target. */
[[nodiscard]] GBytes *fileset_content(const struct fileset_file *file, GError **error);

/* Adds names, modes and data to @key. A host file is added with key_add_stat(), unread. */
void fileset_add_to_key(const struct fileset *set, GChecksum *key);

#endif
