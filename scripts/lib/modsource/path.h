/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of a file says to a module's build, and which files a submission may use. */
#ifndef MODLAB_MODSOURCE_PATH_H
#define MODLAB_MODSOURCE_PATH_H

#include "scripts/lib/base/error.h"

/* These two go by the text of absolute paths alone. A folder is within itself. */
bool modsource_path_is_within(const char *path, const char *dir);
char *modsource_path_relative(const char *path, const char *dir);

/* Also true of dkms.conf. */
bool modsource_path_is_makefile(const char *path);

/* Whether it is C, assembly or a header. */
bool modsource_path_is_code(const char *path);

/* Whether the folder @dir has a Kbuild file, a makefile or a dkms.conf. */
bool modsource_path_is_buildable(const char *dir);

/* Whether the folder @dir is the top of a kernel's source. */
bool modsource_path_is_kernel_source(const char *dir);

/* The top of the git checkout above the folder @dir, or else its parent. */
char *modsource_path_project(const char *dir);

/* Whether @path really lies in the project of the folder @dir. */
bool modsource_path_is_near(const char *path, const char *dir);

/* Whether an untrusted source in the folder @dir may use the file @path. */
bool modsource_path_is_allowed(const char *path, const char *dir);

#endif
