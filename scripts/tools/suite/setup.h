/* SPDX-License-Identifier: GPL-2.0 */
/* A setup is the kind of guest that a case needs: its modules, devices, boot options and so on. */
#ifndef MODLAB_SUITE_SETUP_H
#define MODLAB_SUITE_SETUP_H

#include "scripts/lib/base/args.h"
#include "scripts/lib/lab/lab.h"
#include "selftests/lib/needs.h"

/* In a guest, this folder holds the collections, laid out as in an installed kselftest tree. */
#define GUEST_SUITE_DIR "/kselftest"

struct guest_setup {
	struct lab *lab; /* boots the guests */
	bool plain; /* it has no unusual needs, so a failure to boot is the kernel's fault */
	GError *boot_error; /* set once, atomically, if a guest did not start */

	/* @lab points to the members below. */
	struct options options;
	struct fileset *files;
	struct args sets;
	struct args kernel_modules;
	struct args qemu_args;
};

/* Returns a string that is the same for all needs that can share a setup. */
char *suite_setup_key(const struct needs *needs);

/* Builds the modules and fixtures that @needs asks for. The arguments must outlive the setup. */
[[nodiscard]] struct guest_setup *suite_setup_new(const struct kernel *kernel,
						  const struct options *options,
						  const struct needs *needs, GError **error);
void suite_setup_free(struct guest_setup *setup);

#endif
