// SPDX-License-Identifier: GPL-2.0
#include "scripts/lab/userspace.h"

#include <string.h>
#include <unistd.h>

#include "qemu/host/program.h"
#include "scripts/base/fs.h"
#include "scripts/base/progress.h"
#include "scripts/base/text.h"

#define CONFIG_SIZE_LIMIT (16 << 20)
#define UTF8_BOM "\xef\xbb\xbf"

static bool mdev_add_files(const struct arch *arch, struct fileset *files, GError **error)
{
	return userspace_add_data("qemu/guest/mdev", "/etc", 0644, files, error);
}

static const struct userspace userspaces[] = {
	{
		.name = "mdev",
		.modprobe = "busybox",
		.add_files = mdev_add_files,
	},
	{
		.name = "udev",
		.modprobe = "kmod",
		.full_modprobe = true,
		.reads_once = true,
		.add_files = udev_add_files,
	},
};

const struct userspace *userspace_find(const char *name, GError **error)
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

bool userspace_add_data(const char *relative, const char *path, mode_t permissions,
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

bool userspace_add(const struct userspace *userspace, const struct arch *arch,
		   struct fileset *files, GError **error)
{
	g_autofree char *name = userspace ? g_strconcat(userspace->name, "\n", NULL) : NULL;

	if (!guest_program_add(arch, "settle", "/bin/settle", files, error) ||
	    !userspace_add_data("qemu/guest/bin", "/bin", 0755, files, error))
		return false;
	if (!userspace)
		return true;
	fileset_add_data(files, "/etc/listener", 0644, name, -1);
	return userspace->add_files(arch, files, error);
}

/* Neither udev nor modprobe allows for a byte order mark, or for lines that end in CR or CRLF. */
static GString *read_config(const char *path, GError **error)
{
	g_autofree char *content = NULL;
	struct stat info;
	GString *text;
	size_t size;

	if (!stat(path, &info) && info.st_size > CONFIG_SIZE_LIMIT) {
		fail(error, STATUS_USAGE, "%s is over %d MiB, too large for rules or settings",
		     path, CONFIG_SIZE_LIMIT >> 20);
		return NULL;
	}
	if (!g_file_get_contents(path, &content, &size, error)) {
		fail_as(error, STATUS_USAGE);
		return NULL;
	}
	if (strlen(content) != size) {
		fail(error, STATUS_USAGE, "%s is not plain text\nSave it as uncompressed UTF-8.",
		     path);
		return NULL;
	}
	text = g_string_new(NULL);
	for (char *c = content + (g_str_has_prefix(content, UTF8_BOM) ? 3 : 0); *c; c++)
		if (c[0] != '\r' || c[1] != '\n')
			g_string_append_c(text, *c == '\r' ? '\n' : *c);
	return g_string_append_c(text, '\n');
}

static bool check_unique(const struct fileset *files, const char *path, const char *source,
			 GError **error)
{
	for (guint i = 0; i < files->files->len; i++)
		if (g_str_equal(((struct fileset_file *)files->files->pdata[i])->path, path))
			return fail(error, STATUS_USAGE,
				    "%s and an earlier file would both be %s\nRename one of them.",
				    source, path);
	return true;
}

/* A file without @suffix would be passed over in silence, so it gets one. */
static bool add_configs(const char *const *sources, const char *dir, const char *suffix,
			struct fileset *files, GError **error)
{
	for (; sources && *sources; sources++) {
		g_autofree char *name = g_path_get_basename(*sources);
		g_autofree char *path = g_strconcat(dir, "/", name,
						    g_str_has_suffix(name, suffix) ? "" : suffix,
						    NULL);
		g_autoptr(GString) text = read_config(*sources, error);

		if (!text || !check_unique(files, path, *sources, error))
			return false;
		fileset_add_data(files, path, 0644, text->str, -1);
	}
	return true;
}

static void note_ignored_lines(const struct fileset *files)
{
	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];
		g_autofree char *text = NULL;

		if (!g_str_has_prefix(file->path, "/etc/modprobe.d/"))
			continue;
		text = g_strndup(g_bytes_get_data(file->data, NULL), g_bytes_get_size(file->data));
		if (g_regex_match_simple("^\\s*(softdep|install|remove)\\s", text,
					 G_REGEX_MULTILINE | G_REGEX_RAW, 0))
			progress_note(
				"busybox's modprobe ignores the softdep, install and remove lines of %s; --with udev brings kmod's",
				basename(file->path));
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

bool userspace_add_user_files(const struct userspace *userspace, const struct options *options,
			      struct fileset *files, GError **error)
{
	if (options->udev_rules && (!userspace || userspace->add_files != udev_add_files))
		return fail(error, STATUS_USAGE, "only udev reads --udev-rules\nAdd --with udev.");
	if (!add_configs(options->udev_rules, "/etc/udev/rules.d", ".rules", files, error) ||
	    !add_configs(options->modprobe_confs, "/etc/modprobe.d", ".conf", files, error))
		return false;
	if (!userspace || !userspace->full_modprobe)
		note_ignored_lines(files);
	for (const char *const *source = options->firmware; source && *source; source++)
		if (!add_firmware(*source, files, error))
			return false;
	return true;
}
