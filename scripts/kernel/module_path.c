// SPDX-License-Identifier: GPL-2.0
#include "scripts/kernel/module_path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scripts/kernel/module_regex.h"

bool module_path_is_within(const char *path, const char *dir)
{
	size_t length = dir[1] ? strlen(dir) : 0;

	return !strncmp(path, dir, length) && (path[length] == '/' || !path[length]);
}

char *module_path_relative(const char *path, const char *dir)
{
	g_autofree char *parent = NULL;
	g_autofree char *rest = NULL;

	if (module_path_is_within(path, dir)) {
		path += strlen(dir);
		path += *path == '/';
		return g_strdup(*path ? path : ".");
	}
	parent = g_path_get_dirname(dir);
	rest = module_path_relative(path, parent);
	return g_str_equal(rest, ".") ? g_strdup("..") : g_strconcat("../", rest, NULL);
}

bool module_path_is_makefile(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return g_str_has_prefix(name, "Makefile") || g_str_has_prefix(name, "Kbuild") ||
	       g_str_has_suffix(name, "makefile") || g_str_has_suffix(name, ".mk") ||
	       g_str_has_suffix(name, ".mak") || g_str_equal(name, "dkms.conf");
}

bool module_path_is_code(const char *path)
{
	return g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h") ||
	       g_str_has_suffix(path, ".S");
}

static bool holds(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);

	return !access(path, F_OK);
}

bool module_path_is_buildable(const char *dir)
{
	return holds(dir, "Kbuild") || holds(dir, "Makefile") || holds(dir, "makefile") ||
	       holds(dir, "GNUmakefile") || holds(dir, "dkms.conf");
}

/* Some keep their whole home in git, which does not make it one project. */
char *module_path_project(const char *dir)
{
	g_autofree char *above = g_path_get_dirname(dir);

	while (!module_path_is_within(g_get_home_dir(), above)) {
		if (holds(above, ".git"))
			return g_steal_pointer(&above);
		*strrchr(above, '/') = '\0';
		if (!*above)
			break;
	}
	return g_path_get_dirname(dir);
}

bool module_path_is_near(const char *path, const char *dir)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *top = module_path_project(dir);

	return real && module_path_is_within(real, top);
}

/* Another student's answer, or the teacher's, is a module itself or lies in a module's folder. */
static bool is_another_modules(const char *path, const char *dir)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *text = NULL;

	if (!module_path_is_within(dir, folder) && module_path_is_buildable(folder))
		return true;
	return !g_file_get_contents(path, &text, NULL, NULL) ||
	       regex_matches("\\b(module_\\w*(init|driver)|init_module)\\s*\\(", text);
}

/* Otherwise a link or an #include could have the compiler quote any of the user's files. */
bool module_path_is_allowed(const char *path, const char *dir)
{
	g_autofree char *real = realpath(path, NULL);

	if (!real)
		return false;
	if (module_path_is_within(real, dir) || g_str_has_suffix(real, ".h"))
		return true;
	return (module_path_is_code(real) || module_path_is_makefile(real)) &&
	       module_path_is_near(real, dir) && !is_another_modules(real, dir);
}
