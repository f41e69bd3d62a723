/* SPDX-License-Identifier: GPL-2.0 */
/* Turning the files, folders and sources that a user names into the .ko files to judge. */
#ifndef MODLAB_EXPLAIN_INPUTS_H
#define MODLAB_EXPLAIN_INPUTS_H

#include "scripts/lib/kernel/kernel.h"

/* The first three members are for a struct explain_request, once the sources are built. */
struct explain_inputs {
	GPtrArray *files;
	GPtrArray *loaded;
	GHashTable *sources;

	GPtrArray *unbuilt; /* the C files and source folders that @files and @loaded still hold */
	GPtrArray *builds; /* they keep the built files in the cache */
};

/* Finds bad names, before a kernel is fetched for them. @loaded may be NULL. */
[[nodiscard]] struct explain_inputs *explain_inputs_new(char **names, char **loaded,
							GError **error);

/* Replaces each source with the modules that it gives for @kernel. */
[[nodiscard]] bool explain_inputs_build(struct explain_inputs *inputs, const struct kernel *kernel,
					unsigned int jobs, GError **error);

void explain_inputs_free(struct explain_inputs *inputs);

typedef struct explain_inputs explain_inputs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explain_inputs, explain_inputs_free)

#endif
