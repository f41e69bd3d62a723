// SPDX-License-Identifier: GPL-2.0
/* The layout of a bzImage is in the kernel's Documentation/arch/x86/boot.rst. */
#include "scripts/kernel/image.h"

#include <archive.h>
#include <endian.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define SECTOR_SIZE 512
#define SETUP_SECTS 0x1f1
#define HEADER_MAGIC 0x202
#define PAYLOAD_OFFSET 0x248
#define PAYLOAD_LENGTH 0x24c
#define HEADER_END 0x250

static size_t read_le32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static bool decompress(const void *data, size_t size, int fd)
{
	struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	bool ok;

	archive_read_support_filter_all(reader);
	archive_read_support_format_raw(reader);
	ok = !archive_read_open_memory(reader, data, size) &&
	     !archive_read_next_header(reader, &entry) && !archive_read_data_into_fd(reader, fd);
	archive_read_free(reader);
	return ok;
}

bool image_unpack(const char *image, const char *vmlinux, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(image, FALSE, error);
	size_t size, start, length;
	const uint8_t *bytes;
	bool ok;
	int fd;

	if (!file)
		return false;
	bytes = (const uint8_t *)g_mapped_file_get_contents(file);
	size = g_mapped_file_get_length(file);
	if (size < HEADER_END || memcmp(bytes + HEADER_MAGIC, "HdrS", 4) != 0)
		return true;
	start = (bytes[SETUP_SECTS] + 1UL) * SECTOR_SIZE + read_le32(bytes + PAYLOAD_OFFSET);
	length = read_le32(bytes + PAYLOAD_LENGTH);
	if (length < sizeof(uint32_t) || start + length > size)
		return fail(error, STATUS_UNTESTABLE, "%s is cut short or damaged", image);

	/* The payload ends with its unpacked size, which only gzip counts as part of the stream. */
	if (memcmp(bytes + start, "\x1f\x8b", 2) != 0)
		length -= sizeof(uint32_t);
	fd = open(vmlinux, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (fd < 0)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot create %s", vmlinux);
	ok = decompress(bytes + start, length, fd);
	close(fd);
	return ok || fail(error, STATUS_UNTESTABLE, "cannot unpack %s to %s", image, vmlinux);
}
