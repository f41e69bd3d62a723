/* SPDX-License-Identifier: GPL-2.0 */
/* Tests on the paths in a module's source, such as which files an untrusted source may use. */
#ifndef MODLAB_MODSOURCE_PATH_H
#define MODLAB_MODSOURCE_PATH_H

#include "scripts/lib/base/error.h"

/* These two compare absolute paths as text, and resolve no links. A folder is within itself. */
bool modsource_path_is_within(const char *path, const char *dir);
char *modsource_path_relative(const char *path, const char *dir);

/* These two look only at the name. dkms.conf counts as a makefile; code is *.c, *.h or *.S. */
bool modsource_path_is_makefile(const char *path);
bool modsource_path_is_code(const char *path);

/* Whether the folder @dir has a Kbuild file, a makefile or a dkms.conf. */
bool modsource_path_is_buildable(const char *dir);

/* Whether the folder @dir is the top of a kernel's source tree, or of its build folder. */
bool modsource_path_is_kernel_source(const char *dir);
bool modsource_path_is_kernel_build(const char *dir);

/* Returns the project of the folder @dir: the git checkout above @dir, or else @dir's parent. */
char *modsource_path_project(const char *dir);

/* Whether @path, with its links resolved, lies in the project of the folder @dir. */
bool modsource_path_is_in_project(const char *path, const char *dir);

/*
 * Whether an untrusted source in the folder @dir may use the file @path. It may use its own files
 * and any .h file. It may also use the code and makefiles of its project, unless they belong to
 * another module.
 */
bool modsource_path_is_allowed(const char *path, const char *dir);

#endif
