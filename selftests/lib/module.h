/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loading and unloading with exactly one system call, and what the kernel shows of a module.
 * Calls that return int give 0 or a negative errno, unless they say otherwise.
 */
#ifndef MODLAB_SELFTESTS_MODULE_H
#define MODLAB_SELFTESTS_MODULE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * The file of a fixture: "hello" is hello.ko of one of the case's sets or kernel_modules. A name
 * with a dot is taken whole, and one with a slash is a path. A missing file breaks the case, so it
 * cannot be mistaken for the kernel's ENOENT.
 */
const char *module_path(const char *fixture);

/* A descriptor for reading a fixture, and all of its bytes. Neither fails: the case breaks. */
int module_open(const char *fixture);
char *module_read(const char *fixture, size_t *size);

/* finit_module() on a fixture. */
int module_load(const char *fixture, const char *params);
int module_load_flags(const char *fixture, const char *params, int flags);

/* init_module() on a fixture's bytes. */
int module_load_image(const char *fixture, const char *params);

/* delete_module() with O_NONBLOCK, as rmmod calls it. */
int module_unload(const char *name);

/* The bare system calls, for arguments that are wrong on purpose. */
int sys_finit_module(int fd, const char *params, int flags);
int sys_init_module(const void *image, size_t size, const char *params);
int sys_delete_module(const char *name, int flags);

/* Its line of /proc/modules, or NULL. */
const char *module_line(const char *name);
bool module_loaded(const char *name);

/* The text of /sys/module/@name/@attribute, as file_text() gives it. */
const char *module_attr(const char *name, const char *attribute);
const char *module_param_text(const char *name, const char *param);
int module_param_write(const char *name, const char *param, const char *value);

#endif
