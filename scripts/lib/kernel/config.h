/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel configurations and fragments: tables that map "MODULES" to "y". "Not set" is "n". */
#ifndef MODLAB_KERNEL_CONFIG_H
#define MODLAB_KERNEL_CONFIG_H

#include "scripts/lib/base/error.h"

GHashTable *kernel_config_new(void);

/*
 * Sets the options that @text assigns, with values as written. A line that is neither an
 * assignment, a comment nor blank is an error. The error message uses @origin as the file name.
 */
[[nodiscard]] bool kernel_config_parse(GHashTable *config, const char *text, const char *origin,
				       GError **error);

/* Returns the text of a config file that the user named, or fails if it is not a config file. */
[[nodiscard]] char *kernel_config_load(const char *path, GError **error);

/* Calls kernel_config_load() and then kernel_config_parse(). */
[[nodiscard]] bool kernel_config_read(GHashTable *config, const char *path, GError **error);

/* Returns the value of @option, or NULL. A renamed option is found under either of its names. */
const char *kernel_config_lookup(GHashTable *config, const char *option);

/* Repeats each renamed option under its other name. Kconfig ignores the unknown name. */
void kernel_config_add_other_names(GHashTable *config);

/* Removes from @config every option that is in @options, whatever its value. */
void kernel_config_remove(GHashTable *config, GHashTable *options);

/* Returns the text of a .config file, sorted by name. */
char *kernel_config_format(GHashTable *config);

/* Returns a line for each option of @wanted that differs in @actual, or NULL if none does. */
char *kernel_config_unmet(GHashTable *wanted, GHashTable *actual);

#endif
