/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of a file says to a module's build, and which files a submission may use. */
#ifndef MODLAB_KERNEL_MODULE_PATH_H
#define MODLAB_KERNEL_MODULE_PATH_H

#include "scripts/base/error.h"

/* These two go by the text of absolute paths alone. A folder is within itself. */
bool module_path_is_within(const char *path, const char *dir);
char *module_path_relative(const char *path, const char *dir);

/* Also true of dkms.conf. */
bool module_path_is_makefile(const char *path);

/* Whether it is C, assembly or a header. */
bool module_path_is_code(const char *path);

/* Whether the folder @dir has a Kbuild file, a makefile or a dkms.conf. */
bool module_path_is_buildable(const char *dir);

/* The top of the git checkout above the folder @dir, or else its parent. */
char *module_path_project(const char *dir);

/* Whether @path really lies in the project of the folder @dir. */
bool module_path_is_near(const char *path, const char *dir);

/* Whether an untrusted source in the folder @dir may use the file @path. */
bool module_path_is_allowed(const char *path, const char *dir);

#endif
