/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the test programs, and lists the cases that the user has selected. No guest is booted. */
#ifndef MODLAB_SUITE_CATALOG_H
#define MODLAB_SUITE_CATALOG_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/needs.h"

struct test_program {
	char *collection; /* the name of its folder of tests, such as "loader" */
	char *file; /* such as "elf_test" */
	char *host_path;
};

struct test_case {
	char *name; /* such as "loader/elf.bad_magic" */
	const struct test_program *program;
	struct needs needs;
	bool named; /* the user gave its whole name, not a pattern */
};

/* Each list ends with NULL, and may itself be NULL. */
struct catalog_request {
	const struct arch *arch;
	const struct kernel *kernel; /* for kernel_tools_for(); may be NULL */
	unsigned int jobs; /* how many compilers may run at once */
	const char *const *dirs; /* collections to use in place of modlab's own */
	const char *const *globs; /* each must match a case; an empty list selects all cases */
	unsigned int shard; /* which part of the cases to keep, from 1; 0 keeps all */
	unsigned int shard_count;
};

struct catalog {
	GPtrArray *cases; /* of struct test_case, grouped by program and in source order */
	GPtrArray *programs;
	GPtrArray *held; /* the cache entries that contain the programs */
	GStringChunk *strings; /* the text of the cases' needs */
};

/* Builds only the collections that the globs can match. */
[[nodiscard]] struct catalog *suite_catalog_open(const struct catalog_request *request,
						 GError **error);
void suite_catalog_free(struct catalog *catalog);

typedef struct catalog catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, suite_catalog_free)

#endif
