// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/compression.h"

#include <archive.h>
#include <stdio.h>
#include <string.h>

/* A larger file is measured before it is stored, so that one past the limit costs no memory. */
#define UNMEASURED_LIMIT (64 << 20)

/* libarchive counts the reading of the file as a filter too. */
#define ONE_LAYER 2

const struct ko_compression ko_compressions[] = {
	{
		.name = "gzip",
		.suffix = ".gz",
		.option = "MODULE_COMPRESS_GZIP",
		.busybox_unpacks = true,
		.magic = "\x1f\x8b",
		.magic_size = 2,
		.enable = archive_read_support_filter_gzip,
	},
	{
		.name = "xz",
		.suffix = ".xz",
		.option = "MODULE_COMPRESS_XZ",
		.busybox_unpacks = true,
		.magic = "\3757zXZ",
		.magic_size = 6,
		.enable = archive_read_support_filter_xz,
	},
	{
		.name = "zstd",
		.suffix = ".zst",
		.option = "MODULE_COMPRESS_ZSTD",
		.magic = "\x28\xb5\x2f\xfd",
		.magic_size = 4,
		.enable = archive_read_support_filter_zstd,
	},
	{},
};

const struct ko_compression *ko_compression_of(GBytes *file)
{
	size_t size;
	const void *data = g_bytes_get_data(file, &size);

	for (const struct ko_compression *format = ko_compressions; format->name; format++)
		if (size >= format->magic_size && !memcmp(data, format->magic, format->magic_size))
			return format;
	return NULL;
}

/* libarchive tells only in words. */
static bool is_cut_short(struct archive *reader)
{
	const char *complaint = archive_error_string(reader) ?: "";

	return strcasestr(complaint, "truncated") || strstr(complaint, "No progress");
}

/* Returns the unpacked size, counted to just past the limit, and stores at most @room bytes. */
static size_t unpack(const struct ko_compression *format, GBytes *file, GByteArray *out,
		     size_t room, char **damage)
{
	struct archive *reader = archive_read_new();
	struct archive_entry *entry;
	size_t total = 0, size;
	const void *block = g_bytes_get_data(file, &size);
	la_int64_t offset;
	int status;

	format->enable(reader);
	archive_read_support_format_raw(reader);
	archive_read_support_format_empty(reader);
	status = archive_read_open_memory(reader, block, size);
	if (status == ARCHIVE_OK)
		status = archive_read_next_header(reader, &entry);
	while (status == ARCHIVE_OK && total <= KO_UNPACKED_LIMIT) {
		status = archive_read_data_block(reader, &block, &size, &offset);
		if (status != ARCHIVE_OK)
			break;
		total += size;
		if (total <= room)
			g_byte_array_append(out, block, size);
	}
	if (status < ARCHIVE_OK)
		*damage = g_strdup_printf("the %s stream is %s", format->name,
					  is_cut_short(reader) ? KO_CUT_SHORT : "damaged");
	else if (archive_filter_count(reader) < ONE_LAYER)
		*damage = g_strdup_printf("its %s header is damaged", format->name);
	else if (archive_filter_count(reader) > ONE_LAYER)
		*damage = g_strdup_printf("it was compressed with %s " KO_NESTED, format->name);
	archive_read_free(reader);
	return total;
}

GBytes *ko_unpack(const struct ko_compression *format, GBytes *file, char **damage, GError **error)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	size_t size = unpack(format, file, out, UNMEASURED_LIMIT, damage);

	if (size > KO_UNPACKED_LIMIT) {
		fail(error, STATUS_USAGE,
		     "it unpacks to more than the limit of %d MiB\nIf it really is that large, unpack it with `%s -d` first.",
		     KO_UNPACKED_LIMIT >> 20, format->name);
		return NULL;
	}
	if (*damage)
		return g_bytes_new(NULL, 0);
	if (size > UNMEASURED_LIMIT) {
		g_byte_array_set_size(out, 0);
		unpack(format, file, out, size, damage);
	}
	return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}

static GBytes *read_stream(FILE *stream, const char *path, GError **error)
{
	g_autoptr(GByteArray) content = g_byte_array_new();
	guint8 block[BUFSIZ];
	size_t size;

	while (content->len <= KO_UNPACKED_LIMIT && (size = fread(block, 1, sizeof(block), stream)))
		g_byte_array_append(content, block, size);
	if (ferror(stream))
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
	else if (content->len > KO_UNPACKED_LIMIT)
		fail(error, STATUS_USAGE,
		     "%s is larger than the limit of %d MiB\nPass a part of it.", path,
		     KO_UNPACKED_LIMIT >> 20);
	else
		return g_byte_array_free_to_bytes(g_steal_pointer(&content));
	return NULL;
}

GBytes *ko_read_unpacked(const char *path, GError **error)
{
	FILE *stream = g_str_equal(path, "-") ? stdin : fopen(path, "re");
	g_autoptr(GBytes) file = NULL, content = NULL;
	g_autofree char *damage = NULL;

	if (!stream) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
		return NULL;
	}
	file = read_stream(stream, path, error);
	if (stream != stdin)
		fclose(stream);
	if (!file || !ko_compression_of(file))
		return g_steal_pointer(&file);
	content = ko_unpack(ko_compression_of(file), file, &damage, error);
	if (!content)
		g_prefix_error(error, "%s: ", path);
	else if (damage)
		fail(error, STATUS_USAGE, "cannot read %s: %s", path, damage);
	return damage ? NULL : g_steal_pointer(&content);
}
