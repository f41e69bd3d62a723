// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modbuild/env.h"

#include <string.h>

#include "scripts/lib/base/regex.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/modsource/path.h"

/* These choose the kernel and its tools, or describe the make or shell that started modlab. */
#define NEVER_PASSED                                                                              \
	"^(ARCH|CROSS_COMPILE|LLVM.*|KERNELRELEASE|KBUILD_(OUTPUT|EXTMOD.*|SRC)|KCONFIG_.*|[MO]|" \
	"(GNU)?MAKE.*|MFLAGS|(OLD)?PWD|PATH|SHELL|SHLVL|_|LANG.*|LC_.*|MODLAB_.*|.*\\W.*)$"

#define KBUILD_FLAGS "^(K(A|C|CPP|RUST)FLAGS|EXTRA_\\w+FLAGS|(A|C|LD)FLAGS_\\w+)$"
#define KBUILD_SETTINGS "^(KBUILD_\\w+|CONFIG_\\w+|CPATH)$"

/* These values turn an option on or off, and are too short to be a secret. */
#define SWITCH "\\A(\\d{0,3}|[ymn]|yes|no|on|off|true|false)\\z"

/* Matches @format, with @name in the place of each "@", against the lines of @makefiles. */
static bool mentions(const char *makefiles, const char *format, const char *name)
{
	g_autoptr(GString) pattern = g_string_new(format);

	g_string_replace(pattern, "@", name, 0);
	return regex_matches(pattern->str, makefiles);
}

static GPtrArray *passable_names(void)
{
	g_autoptr(GRegex) never = regex_new(NEVER_PASSED);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) all = g_listenv();

	for (char **name = all; *name; name++)
		if (**name && !g_regex_match(never, *name, 0, NULL))
			g_ptr_array_add(names, g_strdup(*name));
	g_ptr_array_sort(names, text_compare);
	return names;
}

/* A variable such as KDIR points at a kernel. The build gets the guest's kernel in its place. */
static bool names_a_kernel(const char *name)
{
	return g_path_is_absolute(g_getenv(name)) && modsource_path_is_kernel_build(g_getenv(name));
}

static void add_variable(struct args *env, const struct kernel *kernel, const char *name)
{
	args_add_printf(env, "%s=%s", name,
			names_a_kernel(name) ? kernel->build_dir : g_getenv(name));
}

/* A submission could print a teacher's password or access token into its report. */
static bool is_harmless(const char *name)
{
	return regex_matches(KBUILD_FLAGS, name) || regex_matches(SWITCH, g_getenv(name)) ||
	       names_a_kernel(name);
}

/* Whether the makefiles use the variable @name without giving it a value of their own. */
static bool is_needed(const char *makefiles, const char *name)
{
	return mentions(makefiles, "\\$[({]?@\\b|\\bifn?def\\s+@\\b", name) &&
	       !mentions(makefiles, "^\\s*(export\\s+)?@\\s*:*=", name);
}

char **modbuild_env_named(const struct kernel *kernel, struct module_source *source)
{
	g_autoptr(GRegex) read_by_kbuild = regex_new(KBUILD_FLAGS "|" KBUILD_SETTINGS);
	g_autofree char *makefiles = modsource_makefiles(source);
	g_auto(args) env = {};
	g_autoptr(GPtrArray) names = passable_names();

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *words = NULL;

		if (!g_regex_match(read_by_kbuild, name, 0, NULL) &&
		    !(strstr(makefiles, name) && mentions(makefiles, "\\b@\\b", name)))
			continue;
		if (!source->confined || is_harmless(name)) {
			add_variable(&env, kernel, name);
		} else if (is_needed(makefiles, name) ||
			   g_str_equal(name, "KBUILD_EXTRA_SYMBOLS")) {
			words = g_strconcat("the variable ", name, NULL);
			modsource_leave_out(source, words);
		}
	}
	return args_finish(&env);
}

char **modbuild_env_all(const struct kernel *kernel)
{
	g_auto(args) env = {};
	g_autoptr(GPtrArray) names = passable_names();

	for (guint i = 0; i < names->len; i++)
		add_variable(&env, kernel, names->pdata[i]);
	return args_finish(&env);
}
