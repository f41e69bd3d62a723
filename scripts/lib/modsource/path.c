// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/modsource/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/regex.h"

bool modsource_path_is_within(const char *path, const char *dir)
{
	size_t length = dir[1] ? strlen(dir) : 0;

	return !strncmp(path, dir, length) && (path[length] == '/' || !path[length]);
}

char *modsource_path_relative(const char *path, const char *dir)
{
	g_autofree char *parent = NULL;
	g_autofree char *rest = NULL;

	if (modsource_path_is_within(path, dir)) {
		path += strlen(dir);
		path += *path == '/';
		return g_strdup(*path ? path : ".");
	}
	parent = g_path_get_dirname(dir);
	rest = modsource_path_relative(path, parent);
	return g_str_equal(rest, ".") ? g_strdup("..") : g_strconcat("../", rest, NULL);
}

bool modsource_path_is_makefile(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return g_str_has_prefix(name, "Makefile") || g_str_has_prefix(name, "Kbuild") ||
	       g_str_has_suffix(name, "makefile") || g_str_has_suffix(name, ".mk") ||
	       g_str_has_suffix(name, ".mak") || g_str_equal(name, "dkms.conf");
}

bool modsource_path_is_code(const char *path)
{
	return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h") ||
	       g_str_has_suffix(path, ".S");
}

static bool holds(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return !access(path, F_OK);
}

bool modsource_path_is_buildable(const char *dir)
{
	return holds(dir, "Kbuild") || holds(dir, "Makefile") || holds(dir, "makefile") ||
	       holds(dir, "GNUmakefile") || holds(dir, "dkms.conf");
}

bool modsource_path_is_kernel_source(const char *dir)
{
	return holds(dir, "Kconfig") && holds(dir, "init/main.c");
}

bool modsource_path_is_kernel_build(const char *dir)
{
	return holds(dir, "include/config/auto.conf");
}

/* Some people keep their whole home folder in git, so the search stops below it. */
char *modsource_path_project(const char *dir)
{
	g_autofree char *above = g_path_get_dirname(dir);

	while (!modsource_path_is_within(g_get_home_dir(), above)) {
		if (holds(above, ".git"))
			return g_steal_pointer(&above);
		*strrchr(above, '/') = '\0';
		if (!*above)
			break;
	}
	return g_path_get_dirname(dir);
}

bool modsource_path_is_in_project(const char *path, const char *dir)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *top = modsource_path_project(dir);

	return real && modsource_path_is_within(real, top);
}

/* Recognises another student's answer: it has an init function, or lies in a module's folder. */
static bool is_another_modules(const char *path, const char *dir)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *text = NULL;

	if (!modsource_path_is_within(dir, folder) && modsource_path_is_buildable(folder))
		return true;
	text = fs_read_text(path, NULL);
	return !text || regex_matches("\\b(module_\\w*(init|driver)|init_module)\\s*\\(", text);
}

/* Without this limit, a link or an #include could make the compiler print any file of the user. */
bool modsource_path_is_allowed(const char *path, const char *dir)
{
	g_autofree char *real = realpath(path, NULL);

	if (!real)
		return false;
	if (modsource_path_is_within(real, dir) || g_str_has_suffix(real, ".h"))
		return true;
	return (modsource_path_is_code(real) || modsource_path_is_makefile(real)) &&
	       modsource_path_is_in_project(real, dir) && !is_another_modules(real, dir);
}
