/* SPDX-License-Identifier: GPL-2.0 */
/* Predicts without booting whether a kernel will load a module, and explains errors in a log. */
#ifndef MODLAB_EXPLAIN_EXPLAIN_H
#define MODLAB_EXPLAIN_EXPLAIN_H

#include "scripts/tools/explain/target.h"
#include "scripts/tools/explain/verdict.h"

/* Each list is NULL-terminated, and may itself be NULL. */
struct explain_request {
	const char *const *files; /* .ko files; each replaces the kernel's module of that name */
	const char *const *loaded; /* .ko files that are loaded first, in this order */
	GHashTable *sources; /* maps a .ko file to its C file or source folder; may be NULL */
	const char *const *firmware; /* folders to search besides the kernel's /lib/firmware */
	const char *params; /* the arguments for each of @files, or NULL */
	bool no_deps; /* do not load dependencies, except for those in @loaded */
	bool no_unpack; /* pass a compressed file as it is, even if the kernel cannot unpack it */
	unsigned int jobs; /* the number of threads; 0 means 1 */
};

/* Returns a struct verdict for each file, in order. The files may use each other's exports. */
[[nodiscard]] GPtrArray *explain_files(const struct explain_target *target,
				       const struct explain_request *request, GError **error);

/* Returns the verdict for one open file. It does not load @request->files or @request->loaded. */
struct verdict *explain_ko(const struct explain_target *target,
			   const struct explain_request *request, const struct ko *ko);

/* Returns a struct verdict for each module that has an error or a warning in the log @text. */
GPtrArray *explain_log(const char *text, size_t size);

#endif
