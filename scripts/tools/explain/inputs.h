/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the .ko files, C files and folders that a user names into a list of .ko files. */
#ifndef MODLAB_EXPLAIN_INPUTS_H
#define MODLAB_EXPLAIN_INPUTS_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/kernel/kernel.h"

/* After explain_inputs_build(), the first three members can go into a struct explain_request. */
struct explain_inputs {
	struct args files;
	struct args loaded;
	GHashTable *sources;

	struct args unbuilt; /* the C files and source folders that @files and @loaded still hold */
	GPtrArray *builds; /* holds the builds, so that the cache does not evict their files */
};

/*
 * Checks the paths early, so that a wrong path is reported before a kernel is fetched. @loaded may
 * be NULL.
 */
[[nodiscard]] struct explain_inputs *explain_inputs_new(char **names, char **loaded,
							GError **error);

/* Builds each entry of @unbuilt for @kernel. Its modules replace it in @files or @loaded. */
[[nodiscard]] bool explain_inputs_build(struct explain_inputs *inputs, const struct kernel *kernel,
					unsigned int jobs, GError **error);

void explain_inputs_free(struct explain_inputs *inputs);

typedef struct explain_inputs explain_inputs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explain_inputs, explain_inputs_free)

#endif
