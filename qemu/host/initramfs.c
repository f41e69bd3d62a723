// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/internal.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu/host/program.h"
#include "scripts/lib/base/process.h"
#include "scripts/lib/ko/ko.h"

#define BUSYBOX "/bin/busybox"

static bool add_busybox(const struct vm_config *config, struct fileset *files, GError **error)
{
	g_autofree char *path = g_strdup(config->busybox) ?: process_find("busybox", error);
	g_autoptr(ko_file) program = path ? ko_open(path, NULL) : NULL;

	if (!path)
		return false;
	if (program && ko_section(program, ".interp"))
		return fail(
			error, STATUS_UNTESTABLE,
			"%s needs shared libraries, but a guest has none\nInstall a static busybox; Debian's package is busybox-static.",
			path);
	fileset_add_file(files, BUSYBOX, 0755, path);
	return true;
}

struct fileset *vm_initramfs_files(const struct vm_config *config, GError **error)
{
	g_autoptr(GString) boot_modules = g_string_new(NULL);
	g_autoptr(fileset) files = fileset_new();

	if (!vm_program_add(config->arch, "agent", "/init", files, error))
		return NULL;
	if (!add_busybox(config, files, error))
		return NULL;
	for (const char *const *path = config->boot_modules; path && *path; path++)
		g_string_append_printf(boot_modules, "%s\n", *path);
	fileset_add_data(files, "/etc/modlab/boot-modules", 0644, boot_modules->str, -1);
	fileset_add_data(files, "/etc/passwd", 0644,
			 "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n", -1);
	fileset_add_data(files, "/etc/group", 0644, "root:x:0:\nnogroup:x:65534:\n", -1);
	if (config->initramfs)
		fileset_add_all(files, config->initramfs);
	return g_steal_pointer(&files);
}

/* @content is a link's target or a file's data. It is NULL for a folder. */
static bool write_entry(struct archive *cpio, const char *path, mode_t mode, GBytes *content)
{
	struct archive_entry *entry = archive_entry_new();
	size_t size = 0;
	const char *data = content ? g_bytes_get_data(content, &size) : NULL;
	bool ok;

	archive_entry_copy_pathname(entry, path + 1);
	archive_entry_set_mode(entry, mode);
	archive_entry_set_nlink(entry, 1);
	if (S_ISLNK(mode)) {
		g_autofree char *target = g_strndup(data, size);

		archive_entry_copy_symlink(entry, target);
		size = 0;
	}
	archive_entry_set_size(entry, (la_int64_t)size);
	ok = archive_write_header(cpio, entry) >= ARCHIVE_WARN;
	if (ok && size)
		ok = archive_write_data(cpio, data, size) == (la_ssize_t)size;
	archive_entry_free(entry);
	return ok;
}

/* The kernel does not create missing parent folders, so the archive must list them. */
static bool write_parents(struct archive *cpio, const char *path, GHashTable *written)
{
	for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		char *dir = g_strndup(path, slash - path);
		bool is_new = g_hash_table_add(written, dir);

		if (is_new && !write_entry(cpio, dir, S_IFDIR | 0755, NULL))
			return false;
	}
	return true;
}

static bool write_archive(struct archive *cpio, int fd, const struct fileset *files, GError **error)
{
	g_autoptr(GHashTable)
		written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	archive_write_set_format_cpio_newc(cpio);
	if (archive_write_open_fd(cpio, fd))
		return false;
	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];
		g_autoptr(GBytes) content = fileset_content(file, error);

		if (!content || !write_parents(cpio, file->path, written))
			return false;
		if (!write_entry(cpio, file->path, file->mode, content))
			return false;
		/* A later file may have this link as a parent, which must not become a folder. */
		g_hash_table_add(written, g_strdup(file->path));
	}
	return !archive_write_close(cpio);
}

int vm_initramfs_write(const struct fileset *files, GError **error)
{
	int fd = memfd_create("initramfs", MFD_CLOEXEC);
	struct archive *cpio;
	bool ok;

	if (fd < 0) {
		fail_errno(error, STATUS_UNTESTABLE, "cannot make the initramfs");
		return -1;
	}
	cpio = archive_write_new();
	ok = write_archive(cpio, fd, files, error);
	if (!ok && error && !*error)
		fail(error, STATUS_UNTESTABLE, "cannot make the initramfs: %s",
		     archive_error_string(cpio));
	/* This may still write to the descriptor, so it must come before close(). */
	archive_write_free(cpio);
	if (!ok) {
		close(fd);
		return -1;
	}
	return fd;
}
