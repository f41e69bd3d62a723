/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of a module's source, held in memory. In all of these functions, a file's @name is
 * relative to the source's folder, or is an absolute path.
 */
#ifndef MODLAB_MODSOURCE_FILES_H
#define MODLAB_MODSOURCE_FILES_H

#include <time.h>

#include "scripts/lib/base/args.h"
#include "scripts/lib/base/error.h"

struct source_file {
	char *name; /* a file with an absolute name is not copied, but is in the cache key */
	char *data; /* NUL-terminated */
	size_t size;
	bool executable;
	struct timespec modified;
};

struct module_source {
	char *path; /* the folder or .c file, as the user named it */
	char *dir; /* the absolute path of that folder, or of the folder that holds the file */
	char *place; /* the path of the folder's copy, relative to the build's workspace */
	bool confined; /* the source is not trusted; see modsource_path_is_allowed() */
	bool uses_git; /* a makefile or a script runs git */
	GTree *files; /* maps each name to its struct source_file */
	struct args left_out; /* the files and variables that modlab hides from this build */
	size_t size; /* of all files, in bytes */
	unsigned int c_files;
	unsigned int folders;
};

typedef struct module_source module_source;

/* Visits the files in the order of their names. */
struct source_file *modsource_file_after(const struct module_source *source, const char *name);
#define for_each_file(file, source)                                             \
	for (struct source_file *file = modsource_file_after(source, ""); file; \
	     file = modsource_file_after(source, file->name))

/* Returns the content of the file @name, or NULL if @source has no such file. */
const char *modsource_text(const struct module_source *source, const char *name);

/* Adds a file that does not exist on the disk. */
void modsource_add_text(struct module_source *source, const char *name, const char *text);

/* Adds the file at @path under @name, even if @source is confined. */
[[nodiscard]] bool modsource_add_file_as(struct module_source *source, const char *name,
					 const char *path, GError **error);

/* Adds a file, unless it is missing, was made by Kbuild, or is forbidden to a confined source. */
[[nodiscard]] bool modsource_add_file(struct module_source *source, const char *name,
				      GError **error);

/* Adds the files whose names end in @suffix, down to @depth levels below the folder @name. */
[[nodiscard]] bool modsource_add_folder(struct module_source *source, const char *name,
					const char *suffix, unsigned int depth, GError **error);

/* Adds @what to source->left_out, unless it is there already. */
void modsource_leave_out(struct module_source *source, const char *what);

#endif
