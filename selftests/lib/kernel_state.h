/* SPDX-License-Identifier: GPL-2.0 */
/* Compares the kernel's modules and taints before and after a test case. */
#ifndef MODLAB_SELFTESTS_KERNEL_STATE_H
#define MODLAB_SELFTESTS_KERNEL_STATE_H

#include "selftests/lib/needs.h"

struct kernel_state {
	char *modules; /* the loaded modules, newest first, as in " a b c " */
	char taints[32];
};

/* Reads the current state. @state must be zeroed, or filled by an earlier call. */
void kernel_state_read(struct kernel_state *state);

/*
 * Looks for a kernel warning in @log and for a new taint in @after, and ignores those that @needs
 * declares. Returns a message that describes the first one found, or NULL if there is none.
 */
const char *kernel_state_find_damage(const struct needs *needs, const struct kernel_state *before,
				     const struct kernel_state *after, const char *log);

/* Returns a message that lists the modules that the case wrongly left loaded, or NULL. */
const char *kernel_state_find_leftovers(const struct needs *needs,
					const struct kernel_state *before,
					const struct kernel_state *after);

/* Tries to unload each module that @after has and @before lacks. */
void kernel_state_unload_leftovers(const struct kernel_state *before,
				   const struct kernel_state *after);

#endif
