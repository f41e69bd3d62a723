/* SPDX-License-Identifier: GPL-2.0 */
/* A folder in the cache where Kbuild compiles one source tree, incrementally. */
#ifndef MODLAB_KERNEL_KBUILD_H
#define MODLAB_KERNEL_KBUILD_H

#include "scripts/kernel/profile.h"
#include "scripts/kernel/tree.h"

struct kbuild {
	const char *name; /* the kernel's, for messages */
	const struct tree *tree;
	bool can_change; /* the tree is the user's, not one in the cache */
	const struct recipe *recipe;
	unsigned int jobs;

	/* Set by kbuild_open(). */
	struct cache_entry *workspace;
	char *links;
	char *output;
};

/*
 * Waits for the workspace @names[0], and brings its links up to date. A new one starts as a copy
 * of the first of the other @names, which are NULL-terminated, that has been built. kbuild_close()
 * must follow.
 */
[[nodiscard]] bool kbuild_open(struct kbuild *kbuild, const char *const *names, GError **error);
void kbuild_close(struct kbuild *kbuild);

/* Fails, naming them, if options of the recipe do not take. */
[[nodiscard]] bool kbuild_configure(const struct kbuild *kbuild, GError **error);

/* Runs make with the NULL-terminated @args. A failure quotes the first error. */
[[nodiscard]] bool kbuild_make(const struct kbuild *kbuild, const char *const *args,
			       GError **error);

/* A few lines of a failed make's @log, around the first error. */
char *kbuild_first_error(const char *log);

#endif
