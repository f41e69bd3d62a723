/* SPDX-License-Identifier: GPL-2.0 */
/* Building a module's source, or finding a prebuilt module, for one kernel. */
#ifndef MODLAB_MODBUILD_MODULE_H
#define MODLAB_MODBUILD_MODULE_H

#include "scripts/lib/base/cache.h"
#include "scripts/lib/kernel/kernel.h"

struct module_build {
	GPtrArray *files; /* absolute paths of the .ko files; none for a built-in module */
	char *argument; /* the source as the user named it, or NULL */
	char *log; /* the messages of this run of make; NULL if the result was cached */
	char *source_dir; /* the source's folder, to which debug information refers; or NULL */
	GPtrArray *providers; /* of struct module_build: nearby sources whose exports it uses */
	bool from_kernel; /* the module is one of the kernel's own, and was given by name */
	struct cache_entry *entry; /* the cache folder that holds the files; NULL if prebuilt */
};

struct module_options {
	bool sandbox; /* the makefile is not trusted, so it runs in a sandbox */
	unsigned int jobs; /* 0 means one for each processor */
};

/*
 * @module is a .ko (plain or compressed), a .c file, a folder with a Kbuild file, Makefile or
 * dkms.conf, or the name of one of the kernel's own modules. Sources are built in the cache.
 * @options may be NULL. A compile error is STATUS_FAILED, and its message quotes the compiler.
 */
[[nodiscard]] struct module_build *modbuild_module(const struct kernel *kernel, const char *module,
						   const struct module_options *options,
						   GError **error);

/*
 * Like modbuild_module() for several @modules, which may use each other's exports and may be listed
 * in any order. Returns a struct module_build for each module, and then one for each of their
 * providers (see @providers above).
 */
[[nodiscard]] GPtrArray *modbuild_all(const struct kernel *kernel, const char *const *modules,
				      const struct module_options *options, GError **error);

/* Builds the folder modules/@set of modlab's own modules, such as "demo". The result is cached. */
[[nodiscard]] struct module_build *modbuild_lab_set(const struct kernel *kernel, const char *set,
						    GError **error);

/* Finds the kernel's own modules that have @name as their name or alias. It ignores local files. */
[[nodiscard]] struct module_build *modbuild_find_in_kernel(const struct kernel *kernel,
							   const char *name, GError **error);

/*
 * Returns the compiler's warnings for @file, which is one of build->files, and a note on anything
 * that was hidden from the build. This works for a cached build too. Returns NULL if there are no
 * messages.
 */
char *modbuild_messages(const struct module_build *build, const char *file);

/*
 * @path is a source file as addr2line prints it for a module that modlab built. Returns the tail of
 * @path that is relative to the build's source_dir, or NULL if the file lies elsewhere.
 */
const char *modbuild_debug_name(const struct kernel *kernel, const char *path);

void modbuild_free(struct module_build *build);

typedef struct module_build built_modules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(built_modules, modbuild_free)

#endif
