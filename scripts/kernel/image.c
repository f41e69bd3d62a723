// SPDX-License-Identifier: GPL-2.0
/* The layout of a bzImage is in the kernel's Documentation/arch/x86/boot.rst. */
#include "scripts/kernel/image.h"

#include <archive.h>
#include <endian.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "scripts/ko/compression.h"

#define SECTOR_SIZE 512
#define SETUP_SECTS 0x1f1
#define HEADER_MAGIC 0x202
#define PAYLOAD_OFFSET 0x248
#define PAYLOAD_LENGTH 0x24c
#define HEADER_END 0x250

#define GZIP_MAGIC "\x1f\x8b"
#define CONFIG_MARK "IKCFG_ST"

static size_t read_le32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

static bool decompress(const void *data, size_t size, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	bool ok;

	archive_read_support_filter_all(reader);
	archive_read_support_format_raw(reader);
	ok = fd >= 0 && !archive_read_open_memory(reader, data, size) &&
	     !archive_read_next_header(reader, &entry) && !archive_read_data_into_fd(reader, fd);
	archive_read_free(reader);
	if (fd >= 0)
		close(fd);
	if (!ok)
		unlink(path);
	return ok;
}

bool image_unpack(const char *image, const char *vmlinux, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(image, FALSE, error);
	size_t size, start, length;
	const uint8_t *bytes;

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
	if (memcmp(bytes + start, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0)
		length -= sizeof(uint32_t);
	return decompress(bytes + start, length, vmlinux) ||
	       fail(error, STATUS_UNTESTABLE, "cannot unpack %s to %s", image, vmlinux);
}

bool image_extract_config(const char *file, const char *config)
{
	g_autoptr(GBytes) content = ko_read_unpacked(file, NULL);
	const char *bytes, *start;
	size_t size;

	if (!content || !g_bytes_get_size(content))
		return false;
	bytes = g_bytes_get_data(content, &size);
	if (g_str_has_suffix(file, "config.gz"))
		return g_file_set_contents(config, bytes, (gssize)size, NULL);
	start = memmem(bytes, size, CONFIG_MARK GZIP_MAGIC, strlen(CONFIG_MARK GZIP_MAGIC));
	if (!start)
		return false;
	start += strlen(CONFIG_MARK);
	return decompress(start, bytes + size - start, config);
}
