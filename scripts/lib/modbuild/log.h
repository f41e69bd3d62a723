/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the output of a module's build. Call modbuild_make() before you pass a @make. */
#ifndef MODLAB_MODBUILD_LOG_H
#define MODLAB_MODBUILD_LOG_H

#include "scripts/lib/modbuild/make.h"

/* Returns the output with the user's paths in it, and without Kbuild's progress lines. */
char *modbuild_log_tidy(const struct module_make *make);

/* Returns the part of make->log that explains a failure. Each line has a newline before it. */
char *modbuild_log_quote(const struct module_make *make);

/* Returns a newline and a note that lists source->left_out, or "" if that list is empty. */
char *modbuild_log_left_out(const struct module_source *source);

/* Saves the warnings of each object, for later builds that do not compile the object again. */
[[nodiscard]] bool modbuild_log_remember(const struct module_make *make, GError **error);

/*
 * Returns the messages about the .ko file @path. @modules lists all .ko files of the build. In the
 * messages, MODULE_SOURCE_DIR replaces the source's folder, so that they can be cached.
 */
char *modbuild_log_about(const struct module_make *make, const char *path,
			 const char *const *modules);

/* Replaces MODULE_SOURCE_DIR in @text with the source's folder. The user named the source @path. */
char *modbuild_log_for_user(const char *path, const char *text);

/* Returns the symbols for which modpost found no export, with ", " between them. */
char *modbuild_log_undefined(const struct module_make *make);

/*
 * Returns the files in KBUILD_EXTRA_SYMBOLS that the build could not use, one on each line. Each
 * path is relative to the source's folder, or absolute.
 */
char *modbuild_log_symbol_lists(const struct module_make *make);

#endif
