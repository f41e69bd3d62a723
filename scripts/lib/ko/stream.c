// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/stream.h"

#include <lzma.h>
#include <string.h>

#define GZIP_MEMBER "\x1f\x8b\x08"
#define GZIP_TRAILER_SIZE 8

/* Each costs an unpacking. By chance, compressed data holds a member's magic once in 16 MiB. */
#define GZIP_TRIES 4

#define XZ_ALIGNMENT 4
#define LZMA2_PACKED 0x80
#define LZMA2_NEW_PROPERTIES 0xc0

#define ZSTD_DESCRIPTOR 4
#define ZSTD_HAS_CHECKSUM 0x04
#define ZSTD_SINGLE_SEGMENT 0x20
#define ZSTD_BLOCK_HEADER_SIZE 3
#define ZSTD_BLOCK_REPEATS 1

/* Deflate records no lengths, so only a further member is found. Other bytes libarchive ignores. */
static size_t gzip_end(const struct ko_compression *format, GBytes *file)
{
	size_t size, end = 0;
	const guint8 *data = g_bytes_get_data(file, &size);

	for (int i = 0; i < GZIP_TRIES; i++) {
		const guint8 *next =
			memmem(data + end + 1, size - end - 1, GZIP_MEMBER, strlen(GZIP_MEMBER));
		g_autoptr(GBytes) member = NULL, content = NULL;
		g_autofree char *damage = NULL;

		if (!next)
			break;
		end = next - data;
		member = g_bytes_new_from_bytes(file, 0, end);
		content = ko_unpack(format, member, &damage, NULL);
		if (content && !damage)
			return end;
	}
	return size;
}

static GBytes *add_trailer(GBytes *file)
{
	static const guint8 trailer[GZIP_TRAILER_SIZE];
	GByteArray *padded = g_bytes_unref_to_array(g_bytes_ref(file));

	g_byte_array_append(padded, trailer, sizeof(trailer));
	return g_byte_array_free_to_bytes(padded);
}

/* libarchive wants a trailer, but does not check it. If deflate takes from it, too little is left. */
GBytes *ko_mend_trailer(const struct ko_compression *format, GBytes *file)
{
	g_autoptr(GBytes) padded = g_str_equal(format->name, "gzip") ? add_trailer(file) : NULL;
	g_autofree char *damage = NULL;
	g_autoptr(GBytes) content = padded ? ko_unpack(format, padded, &damage, NULL) : NULL;

	return content && !damage ? g_steal_pointer(&padded) : NULL;
}

/* A chunk's header is a control byte, one length or two, and perhaps a byte of properties. */
static size_t skip_lzma2(const guint8 *data, size_t size, size_t at)
{
	while (at + 5 <= size && data[at]) {
		const guint8 control = data[at];
		const guint8 *length = data + at + (control >= LZMA2_PACKED ? 3 : 1);

		at = length + 2 - data + (control >= LZMA2_NEW_PROPERTIES);
		at += (length[0] << 8 | length[1]) + 1;
	}
	return at + 1;
}

/* The blocks are stepped over, as one may hold firmware that is itself an xz stream. */
static size_t xz_end(const struct ko_compression *format, GBytes *file)
{
	size_t size, at = LZMA_STREAM_HEADER_SIZE;
	const guint8 *data = g_bytes_get_data(file, &size);
	lzma_stream_flags flags;

	if (size < at || lzma_stream_header_decode(&flags, data) != LZMA_OK)
		return size;
	while (at < size && data[at]) {
		at = skip_lzma2(data, size, at + (size_t)lzma_block_header_size_decode(data[at]));
		at += -at % XZ_ALIGNMENT + lzma_check_size(flags.check);
	}
	/* The index lies between them and the footer. */
	for (; at + LZMA_STREAM_HEADER_SIZE <= size; at += XZ_ALIGNMENT)
		if (lzma_stream_footer_decode(&flags, data + at) == LZMA_OK)
			return at + LZMA_STREAM_HEADER_SIZE;
	return size;
}

size_t ko_zstd_header_size(GBytes *file)
{
	static const guint8 dictionary_id_sizes[] = { 0, 1, 2, 4 };
	size_t size, header = ZSTD_DESCRIPTOR + 1;
	const guint8 *data = g_bytes_get_data(file, &size);
	unsigned int size_code;

	if (size < header)
		return 0;
	size_code = data[ZSTD_DESCRIPTOR] >> 6;
	header += dictionary_id_sizes[data[ZSTD_DESCRIPTOR] & 3];
	/* Then comes a byte for the window, unless there is one segment, and the content's size. */
	if (data[ZSTD_DESCRIPTOR] & ZSTD_SINGLE_SEGMENT)
		header += 1U << size_code;
	else
		header += 1 + (size_code ? 1U << size_code : 0);
	return header <= size ? header : 0;
}

/* A block's header has a bit that marks the last, two for its type, and its length. */
static size_t zstd_end(const struct ko_compression *format, GBytes *file)
{
	size_t size, at = ko_zstd_header_size(file);
	const guint8 *data = g_bytes_get_data(file, &size);

	while (at && at + ZSTD_BLOCK_HEADER_SIZE <= size) {
		guint32 header = data[at] | data[at + 1] << 8 | data[at + 2] << 16;

		at += ZSTD_BLOCK_HEADER_SIZE;
		at += (header >> 1 & 3) == ZSTD_BLOCK_REPEATS ? 1 : header >> 3;
		if (header & 1)
			return MIN(at + (data[ZSTD_DESCRIPTOR] & ZSTD_HAS_CHECKSUM ? 4 : 0), size);
	}
	return size;
}

static const struct {
	const char *format;
	size_t (*find_end)(const struct ko_compression *format, GBytes *file);
} finders[] = {
	{ .format = "gzip", .find_end = gzip_end },
	{ .format = "xz", .find_end = xz_end },
	{ .format = "zstd", .find_end = zstd_end },
};

GBytes *ko_first_stream(const struct ko_compression *format, GBytes *file)
{
	for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
		if (g_str_equal(finders[i].format, format->name))
			return g_bytes_new_from_bytes(file, 0, finders[i].find_end(format, file));
	return g_bytes_ref(file);
}
