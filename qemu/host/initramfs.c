// SPDX-License-Identifier: GPL-2.0
#include "qemu/host/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu/host/program.h"
#include "scripts/lib/base/process.h"

#define BUSYBOX "/bin/busybox"

static bool needs_shared_libraries(const char *program)
{
	int fd = open(program, O_RDONLY | O_CLOEXEC);
	bool dynamic = false;
	GElf_Phdr segment;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		dynamic |= segment.p_type == PT_INTERP;
	elf_end(elf);
	close(fd);
	return dynamic;
}

static bool add_busybox(const struct vm_config *config, struct fileset *files, GError **error)
{
	g_autofree char *path = g_strdup(config->busybox) ?: process_find("busybox", error);

	if (!path)
		return false;
	if (needs_shared_libraries(path))
		return fail(
			error, STATUS_UNTESTABLE,
			"%s needs shared libraries, which a guest lacks\nInstall a static busybox; Debian's package is busybox-static.",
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

/* @content is a link's target, or a file's data; NULL for a folder. */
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
	ok = archive_write_header(cpio, entry) >= ARCHIVE_WARN &&
	     (!size || archive_write_data(cpio, data, size) == (la_ssize_t)size);
	archive_entry_free(entry);
	return ok;
}

/* The kernel makes no folder that the archive does not list. */
static bool write_parents(struct archive *cpio, const char *path, GHashTable *written)
{
	for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		char *dir = g_strndup(path, slash - path);

		if (g_hash_table_add(written, dir) && !write_entry(cpio, dir, S_IFDIR | 0755, NULL))
			return false;
	}
	return true;
}

static bool write_files(struct archive *cpio, const struct fileset *files, GError **error)
{
	g_autoptr(GHashTable)
		written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < files->files->len; i++) {
		const struct fileset_file *file = files->files->pdata[i];
		g_autoptr(GBytes) content = fileset_content(file, error);

		if (!content || !write_parents(cpio, file->path, written) ||
		    !write_entry(cpio, file->path, file->mode, content))
			return false;
		/* A link may stand for a folder. */
		g_hash_table_add(written, g_strdup(file->path));
	}
	return true;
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
	ok = !archive_write_set_format_cpio_newc(cpio) && !archive_write_open_fd(cpio, fd) &&
	     write_files(cpio, files, error) && !archive_write_close(cpio);
	if (!ok && error && !*error)
		fail(error, STATUS_UNTESTABLE, "cannot make the initramfs: %s",
		     archive_error_string(cpio));
	/* This finishes an archive that is still open, so the descriptor must still be ours. */
	archive_write_free(cpio);
	if (!ok) {
		close(fd);
		return -1;
	}
	return fd;
}
