/* SPDX-License-Identifier: GPL-2.0 */
/* The kind of guest that a case's needs come to. */
#ifndef MODLAB_SUITE_SETUP_H
#define MODLAB_SUITE_SETUP_H

#include "scripts/lib/lab/lab.h"
#include "selftests/lib/needs.h"

/* The collections lie here in a guest, as they do in an installed kselftest tree. */
#define GUEST_SUITE_DIR "/kselftest"

struct setup {
	const struct kernel *kernel;
	struct lab *lab;
	bool plain; /* if it does not boot, the kernel is to blame and not the case */
	char *boot_failure; /* for the runner, so that it need not wait twice */

	/* What the lab refers to. */
	struct options options;
	struct fileset *files;
	char **sets;
	char **kernel_modules;
	char **qemu_args;
};

/* Equal for needs that can share a snapshot. */
char *suite_setup_key(const struct needs *needs);

/* Builds the modules and fixtures. All arguments must outlive it. */
[[nodiscard]] struct setup *suite_setup_new(const struct kernel *kernel,
					    const struct options *options,
					    const struct needs *needs, GError **error);
void suite_setup_free(struct setup *setup);

#endif
