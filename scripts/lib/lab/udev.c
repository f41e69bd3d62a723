// SPDX-License-Identifier: GPL-2.0
/* A guest runs the distribution's own udev, with the libraries that it was built for. */
#include "scripts/lib/lab/udev.h"

#include <string.h>

#include "scripts/lib/apt/package.h"
#include "scripts/lib/base/args.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/key.h"

/*
 * The shell of the static busybox runs its built-in modprobe even if another is on PATH. The shell
 * of the distribution's ordinary busybox does not, so that one becomes /bin/sh.
 */
#define SHELL "/lib/shell/busybox"

/* Matches the files of the packages that a guest needs, after any "usr/" has been removed. */
static const char needed_files[] = "^bin/(udevadm|kmod)$|"
				   "^lib(64)?/([^/]*-linux-gnu/)?(systemd/)?[^/]*\\.so[.0-9]*$|"
				   "^lib/modprobe\\.d/|"
				   "^lib/systemd/(systemd-udevd$|network/)|"
				   "^lib/udev/([^/]*$|rules\\.d/)";

/* Newer versions of udev and kmod load these on demand, so their packages do not depend on them. */
#define OPTIONAL_LIBRARIES "libacl1", "libblkid1", "liblzma5", "libzstd1"

static const char *const kmod_tools[] = { "depmod",  "insmod",	 "lsmod",
					  "modinfo", "modprobe", "rmmod" };

static const char *outside_usr(const char *path)
{
	return g_str_has_prefix(path, "usr/") ? path + strlen("usr/") : path;
}

static bool copy(const char *from, const char *to, GError **error)
{
	g_autofree char *target = g_file_read_link(from, NULL);

	return target ? fs_make_link(target, to, error) : fs_copy_file(from, to, error);
}

/* Copies the needed files to @dir/guest, and merges /usr into / on the way. */
static bool copy_needed(const char *dir, void *root, GError **error)
{
	g_autoptr(GRegex) needed = g_regex_new(needed_files, 0, 0, NULL);
	g_autoptr(GPtrArray) names = fs_list_tree(root, error);

	for (guint i = 0; names && i < names->len; i++) {
		const char *path = outside_usr(names->pdata[i]);
		bool is_shell = g_str_equal(path, "bin/busybox");
		g_autofree char *from = g_build_filename(root, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename(dir, "guest", is_shell ? SHELL : path, NULL);

		if ((is_shell || g_regex_match(needed, path, 0, NULL)) && !copy(from, to, error))
			return false;
	}
	return names;
}

static struct cache_entry *get_udev(const struct arch *arch, GError **error)
{
	const char *const *packages = ARGV("udev", "kmod", "busybox", OPTIONAL_LIBRARIES);
	g_autoptr(cache_entry) root = apt_package_programs(arch, packages, error);
	g_autoptr(GChecksum) key = key_new();
	g_autofree char *name = NULL;

	if (!root)
		return NULL;
	key_add(key, "%s %s %s", root->path, SHELL, needed_files);
	name = key_finish(key);
	return cache_get("udev", name, copy_needed, root->path, error);
}

bool lab_udev_add_files(const struct arch *arch, struct fileset *files, GError **error)
{
	struct cache_entry *entry = get_udev(arch, error);
	g_autofree char *tree = entry ? g_build_filename(entry->path, "guest", NULL) : NULL;

	if (!entry)
		return false;
	fileset_hold(files, entry);
	fileset_add_link(files, "/usr/lib", "/lib");
	fileset_add_link(files, "/bin/sh", SHELL);
	for (size_t i = 0; i < G_N_ELEMENTS(kmod_tools); i++) {
		g_autofree char *path = g_build_filename("/sbin", kmod_tools[i], NULL);

		fileset_add_link(files, path, "/bin/kmod");
	}
	return fileset_add_tree(files, "/", tree, error);
}
