/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel that modules are judged against. Read-only once made, so threads can share it. */
#ifndef MODLAB_EXPLAIN_TARGET_H
#define MODLAB_EXPLAIN_TARGET_H

#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/ko/machine.h"
#include "scripts/lib/ko/signature.h"
#include "scripts/tools/explain/explain.h"
#include "scripts/tools/explain/index.h"

struct explain_target {
	const struct kernel *kernel;
	const struct ko_machine *machine;
	struct index index;

	char *root; /* above the /proc and /sys of a kernel that is running; otherwise NULL */
	GHashTable *loaded; /* module names, to their taint letters; empty otherwise */

	/* What has turned each on, for messages; NULL if nothing has. */
	const char *modules_disabled;
	const char *enforcement;
	const char *lockdown;
	char **blacklist; /* the kernel's; never NULL */
	GHashTable *modprobe_blacklist;
	GHashTable *initcall_blacklist;

	struct ko_keyring *keyring; /* made when first needed */
};

static inline const char *target_config(const struct explain_target *target, const char *option)
{
	return kernel_option(target->kernel, option);
}

static inline bool target_has(const struct explain_target *target, enum difference difference)
{
	return kernel_has(target->kernel, difference);
}

/* 1, 0 or -EINVAL, as this kernel reads the boolean @value, which may be NULL. */
int explain_target_bool(const struct explain_target *target, const char *value);

const struct ko_keyring *explain_target_keyring(const struct explain_target *target);

enum presence explain_target_has_sysfs_folder(const struct explain_target *target,
					      const char *name);

/* The exported symbols that /proc/kallsyms lists, to their owners or "". Empty for a guest. */
GHashTable *explain_target_live_exports(const struct explain_target *target);

/* Applies options of the kernel's command line. */
void explain_target_boot(struct explain_target *target, const char *cmdline);

#endif
