/* SPDX-License-Identifier: GPL-2.0 */
/* What a case has left behind in the kernel. */
#ifndef MODLAB_SELFTESTS_AFTERMATH_H
#define MODLAB_SELFTESTS_AFTERMATH_H

#include "selftests/lib/needs.h"

struct kernel_state {
	char *modules; /* each name between spaces, newest first */
	char taints[32];
};

/* @state must be zeroed, or hold an earlier one. */
void kernel_state_read(struct kernel_state *state);

/* Names a report in @log or a taint that the case had not declared, or returns NULL. */
const char *aftermath_harm(const struct needs *needs, const struct kernel_state *before,
			   const struct kernel_state *after, const char *log);

/* The same for modules that it has left loaded. */
const char *aftermath_leftovers(const struct needs *needs, const struct kernel_state *before,
				const struct kernel_state *after);

/* Unloads what has appeared, as far as the kernel lets it. */
void aftermath_unload(const struct kernel_state *before, const struct kernel_state *after);

#endif
