// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/lab/userspace.h"

#include <string.h>
#include <unistd.h>

#include "qemu/host/program.h"
#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/progress.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/lab/udev.h"

static const struct userspace userspaces[] = {
	{
		.name = "mdev",
		.modprobe = "busybox",
		.modprobe_kind = MODPROBE_BUSYBOX,
		.etc_dir = "qemu/guest/mdev",
	},
	{
		.name = "udev",
		.modprobe = "kmod",
		.modprobe_kind = MODPROBE_KMOD,
		.reads_once = true,
		/* It has /etc/group, without which udevd ignores the GROUP key of a rule. */
		.etc_dir = "qemu/guest/udev",
		.is_udev = true,
	},
};

const struct userspace *lab_userspace_find(const char *name, GError **error)
{
	const char *names[G_N_ELEMENTS(userspaces) + 1] = {};

	for (size_t i = 0; i < G_N_ELEMENTS(userspaces); i++) {
		if (g_str_equal(name, userspaces[i].name))
			return &userspaces[i];
		names[i] = userspaces[i].name;
	}
	fail(error, STATUS_USAGE, "--with takes mdev|udev, not '%s'\nThe nearest is %s.", name,
	     text_nearest(name, names));
	return NULL;
}

bool lab_userspace_add_data(const char *relative, const char *path, mode_t permissions,
			    struct fileset *files, GError **error)
{
	g_autofree char *dir = fs_data_path(relative);
	g_autoptr(GPtrArray) names = NULL;

	if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
		return true;
	names = fs_list_tree(dir, error);
	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *from = g_build_filename(dir, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename(path, names->pdata[i], NULL);
		g_autofree char *content = NULL;
		size_t size;

		if (!g_file_get_contents(from, &content, &size, error))
			return false;
		fileset_add_data(files, to, permissions, content, (gssize)size);
	}
	return names;
}

bool lab_userspace_add(const struct userspace *userspace, const struct arch *arch,
		       struct fileset *files, GError **error)
{
	g_autofree char *name = userspace ? g_strconcat(userspace->name, "\n", NULL) : NULL;

	if (!vm_program_add(arch, "settle", "/bin/settle", files, error))
		return false;
	if (!lab_userspace_add_data("qemu/guest/bin", "/bin", 0755, files, error))
		return false;
	if (!userspace)
		return true;
	fileset_add_data(files, "/etc/listener", 0644, name, -1);
	if (!lab_userspace_add_data(userspace->etc_dir, "/etc", 0644, files, error))
		return false;
	return !userspace->is_udev || lab_udev_add_files(arch, files, error);
}

static void note_faults(const struct userspace *userspace, const struct options *options,
			const struct fileset *files)
{
	enum modprobe_kind kind = userspace ? userspace->modprobe_kind : MODPROBE_BUSYBOX;
	g_autoptr(GPtrArray) faults = lab_config_find_faults(files, options->append, kind);

	for (guint i = 0; i < faults->len; i++) {
		const struct diagnostic *fault = faults->pdata[i];

		progress_note("%s: %s. %s", fault->evidence.words[0], fault->message, fault->fix);
	}
}

static bool add_firmware(const char *source, struct fileset *files, GError **error)
{
	g_autofree char *name = g_path_get_basename(source);
	g_autofree char *path = g_build_filename("/lib/firmware", name, NULL);
	struct stat info;

	if (stat(source, &info) || access(source, R_OK))
		return fail_errno(error, STATUS_USAGE, "cannot read the firmware %s", source);
	if (S_ISDIR(info.st_mode))
		return fileset_add_tree(files, "/lib/firmware", source, error);
	if (!S_ISREG(info.st_mode))
		return fail(error, STATUS_USAGE, "the firmware %s is neither a file nor a folder",
			    source);
	fileset_add_file(files, path, 0644, source);
	return true;
}

bool lab_userspace_add_user_files(const struct userspace *userspace, const struct options *options,
				  struct fileset *files, GError **error)
{
	if (options->udev_rules && (!userspace || !userspace->is_udev))
		return fail(error, STATUS_USAGE, "only udev reads --udev-rules\nAdd --with udev.");
	if (!lab_config_add_user_files(options, files, error))
		return false;
	if (!options->reports_config_faults)
		note_faults(userspace, options, files);
	for (const char *const *source = options->firmware; source && *source; source++)
		if (!add_firmware(*source, files, error))
			return false;
	return true;
}
