/* SPDX-License-Identifier: GPL-2.0 */
/* The cases that there are, and those that were asked for. Nothing is booted. */
#ifndef MODLAB_SUITE_CATALOG_H
#define MODLAB_SUITE_CATALOG_H

#include "scripts/lib/kernel/kernel.h"
#include "selftests/lib/needs.h"

struct test_program {
	char *collection;
	char *file; /* "elf_test" */
	char *host_path;
};

struct test_case {
	char *name; /* "loader/elf.bad_magic" */
	const struct test_program *program;
	struct needs needs;
	bool named; /* asked for by its whole name, and not by a pattern */
};

/* Lists are NULL-terminated, or NULL. */
struct catalog_request {
	const struct arch *arch;
	const struct kernel *kernel; /* may be NULL; see struct collection */
	unsigned int jobs;
	const char *const *dirs; /* collections to use in place of modlab's own */
	const char *const *globs; /* each must match; none means all */
	unsigned int shard; /* from 1, or 0 */
	unsigned int shard_count;
};

struct catalog {
	GPtrArray *cases; /* of struct test_case, by program, each in the order of its source */
	GPtrArray *programs;
	GPtrArray *held;
	GStringChunk *strings;
};

/* Builds only those collections that the globs can match. */
[[nodiscard]] struct catalog *suite_catalog_open(const struct catalog_request *request,
						 GError **error);
void suite_catalog_free(struct catalog *catalog);

typedef struct catalog catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catalog, suite_catalog_free)

#endif
