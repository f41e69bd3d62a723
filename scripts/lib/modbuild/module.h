/* SPDX-License-Identifier: GPL-2.0 */
/* Turning what a user calls a module into .ko files for one kernel. */
#ifndef MODLAB_MODBUILD_MODULE_H
#define MODLAB_MODBUILD_MODULE_H

#include "scripts/lib/base/cache.h"
#include "scripts/lib/kernel/kernel.h"

struct module_build {
	GPtrArray *files; /* absolute paths of the .ko files; none for a built-in module */
	char *argument; /* the source as the user named it, or NULL */
	char *log; /* what make printed this time; NULL if it was not run */
	char *source_dir; /* what file names in the debug information are relative to, or NULL */
	GPtrArray *providers; /* builds of the neighbouring sources whose exports it uses */
	bool from_kernel; /* one of the kernel's own, given by name */
	struct cache_entry *entry; /* where they lie, with .NAME.o.cmd for a user's; or NULL */
};

struct module_options {
	bool sandbox; /* the Makefile is not trusted */
	unsigned int jobs; /* 0 means one for each processor */
};

/*
 * @module is a .ko (plain or compressed), a .c file, a folder with a Kbuild file, Makefile or
 * dkms.conf, or the name of one of the kernel's own modules. Sources are built in the cache.
 * @options may be NULL. A compile error is STATUS_FAILED, and its message holds the compiler's.
 */
[[nodiscard]] struct module_build *modbuild_module(const struct kernel *kernel, const char *module,
						   const struct module_options *options,
						   GError **error);

/*
 * The same for several @modules, which may use each other's exports in any order. Returns a
 * struct module_build for each, and then those of their providers.
 */
[[nodiscard]] GPtrArray *modbuild_all(const struct kernel *kernel, const char *const *modules,
				      const struct module_options *options, GError **error);

/*
 * Builds modules/@set of modlab's own, such as "demo", once per kernel and content. Like any
 * source, a set may use what the demo modules export.
 */
[[nodiscard]] struct module_build *modbuild_lab_set(const struct kernel *kernel, const char *set,
						    GError **error);

/* The kernel's own modules that answer to @name, which may be an alias. Never a file of the user's. */
[[nodiscard]] struct module_build *modbuild_find_in_kernel(const struct kernel *kernel,
							   const char *name, GError **error);

/*
 * The warnings that one of the files of @build drew, whenever its parts were compiled, and what its
 * build had to do without. NULL if there is nothing to say.
 */
char *modbuild_messages(const struct module_build *build, const char *file);

/*
 * Takes a file's @path from the debug information of a module that was built here, as addr2line
 * prints it. Returns the end of @path that is relative to source_dir, or NULL if there is none.
 */
const char *modbuild_debug_name(const struct kernel *kernel, const char *path);

void modbuild_free(struct module_build *build);

typedef struct module_build built_modules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(built_modules, modbuild_free)

#endif
