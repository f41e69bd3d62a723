/* SPDX-License-Identifier: GPL-2.0 */
/* How a kernel is to be configured and compiled. */
#ifndef MODLAB_KERNEL_PROFILE_H
#define MODLAB_KERNEL_PROFILE_H

#include "scripts/lib/kernel/kernel.h"

#define DEFAULT_PROFILE "permissive"

struct profile {
	const char *name;
	const char *const *fragments; /* in qemu/configs; applied after base and ARCH */
	const char *llvm; /* the value of LLVM=, unless the environment has one */
	bool instruments_loader; /* the module loader is compiled with gcov */
};

/* The configurations are tables as in config.h. */
struct recipe {
	const struct profile *profile;
	GHashTable *ours; /* every option in modlab's own fragments */
	GHashTable *required; /* the options in @ours that are not optional */
	GHashTable *users; /* the options from --config */
	bool has_whole_config; /* --config gave a whole .config; refused options are no error */
	char **make_args;
	char *compiler; /* as Kbuild would name it */
};

[[nodiscard]] struct recipe *kernel_recipe_new(const struct kernel_request *request,
					       GError **error);
void kernel_recipe_free(struct recipe *recipe);

typedef struct recipe kernel_recipe;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_recipe, kernel_recipe_free)

/* Adds the whole recipe and the identity of the compiler to @key. */
void kernel_recipe_add_to_key(const struct recipe *recipe, GChecksum *key);

/* Returns a table of the config options that every guest of @arch needs. */
[[nodiscard]] GHashTable *kernel_options_for_guests(const struct arch *arch, GError **error);

#endif
