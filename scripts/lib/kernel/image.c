// SPDX-License-Identifier: GPL-2.0
/* The layout of a bzImage is in the kernel's Documentation/arch/x86/boot.rst. */
#include "scripts/lib/kernel/image.h"

#include <archive.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "scripts/lib/ko/compression.h"

#define SECTOR_SIZE 512
#define SETUP_SECTS 0x1f1
#define HEADER_MAGIC 0x202
#define PAYLOAD_OFFSET 0x248
#define PAYLOAD_LENGTH 0x24c
#define HEADER_END 0x250

#define GZIP_MAGIC "\x1f\x8b"
#define LZO_MAGIC "\x89LZO"
#define CONFIG_MARK "IKCFG_ST"

static size_t read_le32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

/* These are Kbuild's compressors except LZO, for which libarchive may start another program. */
static struct archive *new_reader(void)
{
	struct archive *reader = archive_read_new();

	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_lz4(reader);
	archive_read_support_filter_lzma(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_format_raw(reader);
	return reader;
}

/* Returns NULL on success, or else a message that is valid as long as @reader is. */
static const char *read_into(struct archive *reader, const void *data, size_t size, int fd)
{
	struct archive_entry *entry;

	if (archive_read_open_memory(reader, data, size) ||
	    archive_read_next_header(reader, &entry))
		return archive_error_string(reader) ?: "it is damaged";
	/* The raw format passes on what no filter knows. */
	if (archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE)
		return "unknown compression";
	if (!archive_read_data_into_fd(reader, fd))
		return NULL;
	/* libarchive's words leave out the reason for a failed write. */
	if (archive_errno(reader) == ENOSPC)
		return g_strerror(ENOSPC);
	return archive_error_string(reader) ?: "it is damaged";
}

static bool decompress(const void *data, size_t size, const char *path, GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	struct archive *reader;
	const char *problem;

	if (fd < 0)
		return fail_errno(error, STATUS_UNTESTABLE, "cannot write %s", path);
	reader = new_reader();
	problem = read_into(reader, data, size, fd);
	if (close(fd) && !problem)
		problem = g_strerror(errno);
	if (problem) {
		fail(error, STATUS_UNTESTABLE, "%s", problem);
		unlink(path);
	}
	archive_read_free(reader);
	return !problem;
}

bool kernel_image_unpack(const char *image, const char *vmlinux, GError **error)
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
	if (!memcmp(bytes + start, LZO_MAGIC, strlen(LZO_MAGIC)))
		return true;

	/* The payload ends with its unpacked size, which only gzip counts as part of the stream. */
	if (memcmp(bytes + start, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0)
		length -= sizeof(uint32_t);
	if (decompress(bytes + start, length, vmlinux, error))
		return true;
	g_prefix_error(error, "cannot unpack %s to %s: ", image, vmlinux);
	return false;
}

bool kernel_image_extract_config(const char *file, const char *config)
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
	return decompress(start, bytes + size - start, config, NULL);
}
