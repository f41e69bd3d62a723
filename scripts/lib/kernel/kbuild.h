/* SPDX-License-Identifier: GPL-2.0 */
/* A folder in the cache where Kbuild compiles one source tree, incrementally. */
#ifndef MODLAB_KERNEL_KBUILD_H
#define MODLAB_KERNEL_KBUILD_H

#include "scripts/lib/kernel/profile.h"
#include "scripts/lib/kernel/tree.h"

struct kbuild {
	const char *name; /* the kernel's name, for messages */
	const struct tree *tree;
	bool can_change; /* the tree is the user's, not one in the cache */
	const struct recipe *recipe;
	unsigned int jobs;

	/* Set by kernel_kbuild_open(). */
	struct cache_entry *workspace;
	char *links;
	char *output;
};

/*
 * Waits for the workspace @names[0], and updates its symbolic links to the source. The rest of the
 * NULL-terminated @names are similar workspaces: a new workspace starts as a copy of the first of
 * them that has been built. The caller must call kernel_kbuild_close(), also after a failure.
 */
[[nodiscard]] bool kernel_kbuild_open(struct kbuild *kbuild, const char *const *names,
				      GError **error);
void kernel_kbuild_close(struct kbuild *kbuild);

/* Writes the .config. If Kconfig does not accept an option of the recipe, the error names it. */
[[nodiscard]] bool kernel_kbuild_configure(const struct kbuild *kbuild, GError **error);

/* Runs make with the NULL-terminated @goals. A failure quotes the first error. */
[[nodiscard]] bool kernel_kbuild_make(const struct kbuild *kbuild, const char *const *goals,
				      GError **error);

/* Returns the lines around the first error in the @log of a failed make. */
char *kernel_kbuild_first_error(const char *log);

#endif
