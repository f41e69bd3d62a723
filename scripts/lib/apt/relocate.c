// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/apt/relocate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scripts/lib/base/arch.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/base/progress.h"

/* This file at the top of an entry says where the entry was when its programs were edited. */
#define HOME_FILE "relocated-to"

/* Debian 12 keeps the C library in /lib, and later suites keep it in /usr/lib. */
static char **library_dirs(const char *root)
{
	const char *triplet = arch_find(NULL, NULL)->triplet;
	char **dirs = g_new0(char *, 3);

	dirs[0] = g_build_filename(root, "usr/lib", triplet, NULL);
	dirs[1] = g_build_filename(root, "lib", triplet, NULL);
	return dirs;
}

static char *find_loader(char **dirs, const char *interpreter)
{
	g_autofree char *name = g_path_get_basename(interpreter);

	for (; *dirs; dirs++) {
		g_autofree char *path = g_build_filename(*dirs, name, NULL);

		if (!access(path, X_OK))
			return g_steal_pointer(&path);
	}
	return NULL;
}

static bool patchelf(const char *const *argv, char **out, GError **error)
{
	return process_check(&(struct process){ .argv = argv }, out, error);
}

static bool relocate_file(const char *path, char **dirs, GError **error)
{
	g_autofree char *search_path = g_strjoinv(":", dirs);
	g_autofree char *interpreter = NULL;
	g_autofree char *loader = NULL;
	struct stat info;

	if (lstat(path, &info) || !S_ISREG(info.st_mode) || !(info.st_mode & S_IXUSR) ||
	    strstr(strrchr(path, '/'), ".so"))
		return true;
	/* This fails for scripts and static programs, which need no change. */
	if (!patchelf(ARGV("patchelf", "--print-interpreter", path), &interpreter, NULL))
		return true;
	loader = find_loader(dirs, g_strchomp(interpreter));
	if (!loader)
		return fail(error, STATUS_UNTESTABLE, "%s needs %s, which its packages lack", path,
			    interpreter);
	if (!patchelf(ARGV("patchelf", "--set-interpreter", loader, path), NULL, error))
		return false;
	/* Unlike DT_RUNPATH, DT_RPATH also holds for the libraries that libraries need. */
	return patchelf(ARGV("patchelf", "--force-rpath", "--set-rpath", search_path, path), NULL,
			error);
}

bool apt_relocate_programs(const char *entry, const char *root, GError **error)
{
	g_autofree char *tool = process_find("patchelf", error);
	g_autoptr(GPtrArray) names = tool ? fs_list_tree(entry, error) : NULL;
	g_autofree char *home = g_build_filename(entry, HOME_FILE, NULL);
	g_auto(GStrv) dirs = library_dirs(root);
	bool ok = names;

	progress_update("preparing the compiler and its tools");
	for (guint i = 0; ok && i < names->len; i++) {
		g_autofree char *path = g_build_filename(entry, names->pdata[i], NULL);

		ok = relocate_file(path, dirs, error);
	}
	progress_done();
	return ok && g_file_set_contents(home, entry, -1, error);
}

bool apt_relocate_has_moved(const char *entry)
{
	g_autofree char *path = g_build_filename(entry, HOME_FILE, NULL);
	g_autofree char *home = NULL;

	return g_file_get_contents(path, &home, NULL, NULL) && !g_str_equal(home, entry);
}
