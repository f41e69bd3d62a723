/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel for which explain makes predictions. Threads can share it once it is set up. */
#ifndef MODLAB_EXPLAIN_TARGET_H
#define MODLAB_EXPLAIN_TARGET_H

#include "scripts/lib/kernel/differences.h"
#include "scripts/lib/ko/machine.h"
#include "scripts/lib/ko/signature.h"
#include "scripts/tools/explain/index.h"

struct explain_target {
	const struct kernel *kernel;
	const struct ko_machine *machine;
	struct explain_index index;

	char *root; /* for a running kernel, the folder that has /proc and /sys; otherwise NULL */
	GHashTable *loaded; /* maps a running kernel's loaded modules to their taint letters */

	/* Each of these names the setting that turned its restriction on, or is NULL. */
	const char *modules_disabled;
	const char *enforcement; /* modules must have a trusted signature */
	const char *lockdown;
	char **blacklist; /* the names in module_blacklist=; never NULL */
	GHashTable *modprobe_blacklist;
	GHashTable *initcall_blacklist;

	struct ko_keyring *keyring; /* made when first needed */
};

/*
 * Describes @kernel as it would be just after booting with the command line options @append, which
 * may be NULL. @kernel must stay open for as long as the target exists.
 */
[[nodiscard]] struct explain_target *explain_target_new(const struct kernel *kernel,
							const char *append, GError **error);

/* Describes @kernel as it is running now, from /proc, /sys and /etc under @root. Read-only. */
[[nodiscard]] struct explain_target *explain_target_live(const struct kernel *kernel,
							 const char *root, const char *append,
							 GError **error);

void explain_target_free(struct explain_target *target);

typedef struct explain_target explain_target;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(explain_target, explain_target_free)

/* Returns the exporter of @symbol: "vmlinux", the name of one of the kernel's modules, or NULL. */
const char *explain_exporter(const struct explain_target *target, const char *symbol);

static inline const char *target_config(const struct explain_target *target, const char *option)
{
	return kernel_option(target->kernel, option);
}

static inline bool target_has(const struct explain_target *target, enum difference difference)
{
	return kernel_has(target->kernel, difference);
}

/* Parses the boolean @value, which may be NULL, as this kernel does. Returns 1, 0 or -EINVAL. */
int explain_target_bool(const struct explain_target *target, const char *value);

const struct ko_keyring *explain_target_keyring(const struct explain_target *target);

enum sysfs_presence explain_target_has_sysfs_folder(const struct explain_target *target,
						    const char *name);

/* Maps each export in a running kernel's /proc/kallsyms to its module, or to "" for the kernel. */
GHashTable *explain_target_live_exports(const struct explain_target *target);

/* Updates @target with the effects of the kernel command line @cmdline. */
void explain_target_boot(struct explain_target *target, const char *cmdline);

#endif
