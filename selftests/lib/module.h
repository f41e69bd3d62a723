/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads and unloads modules with exactly one system call, and reads their sysfs and procfs entries.
 * A fixture is a module file that a test loads. The functions that return int return 0 or a
 * negative errno.
 */
#ifndef MODLAB_SELFTESTS_MODULE_H
#define MODLAB_SELFTESTS_MODULE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Returns the path of a fixture. "hello" means hello.ko from the case's .sets or .kernel_modules. A
 * name with a dot gets no ".ko" added, and a name with a slash is a path. If the file is missing,
 * case_broken() ends the case, so that this error cannot be mistaken for an ENOENT from the loader.
 */
const char *module_path(const char *fixture);

/* The first opens a fixture for reading; the second reads it all. An error calls case_broken(). */
int module_open(const char *fixture);
char *module_read(const char *fixture, size_t *size);

/* Loads a fixture with finit_module(). */
int module_load(const char *fixture, const char *params);
int module_load_flags(const char *fixture, const char *params, int flags);

/* Reads a fixture into memory, and loads it with init_module(). */
int module_load_image(const char *fixture, const char *params);

/* Calls delete_module() with O_NONBLOCK, as rmmod does. */
int module_unload(const char *name);

/* These make the raw system calls, for tests that pass wrong arguments on purpose. */
int sys_finit_module(int fd, const char *params, int flags);
int sys_init_module(const void *image, size_t size, const char *params);
int sys_delete_module(const char *name, int flags);

/* Returns the module's line in /proc/modules, or NULL if it is not loaded. */
const char *module_line(const char *name);
bool module_loaded(const char *name);

/* Returns file_text() of /sys/module/@name/@attribute. */
const char *module_attr(const char *name, const char *attribute);
/* These read and write /sys/module/@name/parameters/@param. */
const char *module_param_text(const char *name, const char *param);
int module_param_write(const char *name, const char *param, const char *value);

#endif
