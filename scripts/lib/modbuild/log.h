/* SPDX-License-Identifier: GPL-2.0 */
/* What a module's build printed, and which module each message is about. */
#ifndef MODLAB_MODBUILD_LOG_H
#define MODLAB_MODBUILD_LOG_H

#include "scripts/lib/modsource/source.h"

/*
 * In all of these, @raw is the output of make with Kbuild's short lines, such as "  CC [M]  a.o",
 * and @work is the workspace where @source was built.
 */

/* The messages with the user's paths for the copy's, and without Kbuild's and make's own lines. */
char *modbuild_log_tidy(const struct module_source *source, const char *work, const char *raw);

/* The part of a tidy @log that explains a failure. Each line has a newline before it. */
char *modbuild_log_quote(const char *log);

/* A line that says what the build had to do without; NULL if nothing was left out. */
char *modbuild_log_left_out(const struct module_source *source);

/* Keeps the messages about each object, for later builds that do not compile it again. */
[[nodiscard]] bool modbuild_log_remember(const struct module_source *source, const char *work,
					 const char *raw, GError **error);

/*
 * All messages about the module at @path, which is one of the NULL-terminated @modules. They do
 * not say where the source lies until they have passed through modbuild_log_for_user().
 */
char *modbuild_log_about(const struct module_source *source, const char *work, const char *raw,
			 const char *path, const char *const *modules);

/* @path is the source as the user named it. */
char *modbuild_log_for_user(const char *path, const char *text);

/* The symbols that modpost found no export for, with ", " between them. */
char *modbuild_log_undefined(const char *raw);

/* The symbol lists that KBUILD_EXTRA_SYMBOLS names in vain, one a line, as names for @source. */
char *modbuild_log_symbol_lists(const struct module_source *source, const char *work,
				const char *raw);

#endif
