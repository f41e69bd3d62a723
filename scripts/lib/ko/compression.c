// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/compression.h"

#define ZLIB_CONST
#include <lzma.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* A larger file is measured before it is stored, so that one past the limit costs no memory. */
#define UNMEASURED_LIMIT (64 << 20)

#define BLOCK_SIZE (64 << 10)
#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_TRAILER_SIZE 8
#define GZIP_WINDOW_BITS (16 + MAX_WBITS) /* 16 makes zlib expect a gzip header */
#define XZ_PADDING "\0\0\0\0"

struct ko_decoder {
	const guint8 *next; /* the input that has not been decoded yet */
	const guint8 *end;
	GByteArray *content;
	size_t room; /* content beyond this size is only counted */
	size_t total;
	bool trailer_cut;
	guint8 block[BLOCK_SIZE];
};

static bool next_is(const struct ko_decoder *decoder, const char *bytes, size_t size)
{
	return (size_t)(decoder->end - decoder->next) >= size &&
	       !memcmp(decoder->next, bytes, size);
}

/* Adds the first @size bytes of the block to the content. */
static void store_block(struct ko_decoder *decoder, size_t size)
{
	decoder->total += size;
	if (decoder->total <= decoder->room)
		g_byte_array_append(decoder->content, decoder->block, size);
}

static enum ko_stream_fault decode_gzip(struct ko_decoder *decoder)
{
	static const guint8 any_trailer[GZIP_TRAILER_SIZE];
	z_stream stream = { .next_in = decoder->next,
			    .avail_in = MIN(decoder->end - decoder->next, UINT_MAX) };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);

	/* The kernel does not read the trailer, so a wrong checksum is no fault. */
	inflateValidate(&stream, false);
	while (status == Z_OK && decoder->total <= KO_UNPACKED_LIMIT) {
		stream.next_out = decoder->block;
		stream.avail_out = BLOCK_SIZE;
		status = inflate(&stream, Z_NO_FLUSH);
		store_block(decoder, BLOCK_SIZE - stream.avail_out);
	}
	decoder->next = stream.next_in;
	/* The input has run out. If a trailer completes the stream, no content is missing. */
	if (status == Z_BUF_ERROR) {
		stream.next_in = any_trailer;
		stream.avail_in = sizeof(any_trailer);
		decoder->trailer_cut = inflate(&stream, Z_NO_FLUSH) == Z_STREAM_END;
	}
	inflateEnd(&stream);
	/* gzip and kmod ignore trailing bytes that do not start another stream. */
	if (!next_is(decoder, GZIP_MAGIC, strlen(GZIP_MAGIC)))
		decoder->next = decoder->end;
	if (status == Z_STREAM_END || decoder->trailer_cut)
		return KO_STREAM_OK;
	return status == Z_BUF_ERROR ? KO_STREAM_CUT_SHORT : KO_STREAM_DAMAGED;
}

static enum ko_stream_fault decode_xz(struct ko_decoder *decoder)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status;

	while (next_is(decoder, XZ_PADDING, sizeof(XZ_PADDING) - 1))
		decoder->next += sizeof(XZ_PADDING) - 1;
	if (decoder->next == decoder->end)
		return KO_STREAM_OK;
	status = lzma_stream_decoder(&stream, UINT64_MAX, 0);
	stream.next_in = decoder->next;
	stream.avail_in = decoder->end - decoder->next;
	while (status == LZMA_OK && decoder->total <= KO_UNPACKED_LIMIT) {
		stream.next_out = decoder->block;
		stream.avail_out = BLOCK_SIZE;
		status = lzma_code(&stream, LZMA_FINISH);
		store_block(decoder, BLOCK_SIZE - stream.avail_out);
	}
	decoder->next = stream.next_in;
	lzma_end(&stream);
	if (status == LZMA_STREAM_END)
		return KO_STREAM_OK;
	return status == LZMA_BUF_ERROR ? KO_STREAM_CUT_SHORT : KO_STREAM_DAMAGED;
}

static enum ko_stream_fault decode_zstd(struct ko_decoder *decoder)
{
	ZSTD_inBuffer in = { .src = decoder->next, .size = decoder->end - decoder->next };
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_outBuffer out;
	size_t status; /* 0 at the end of the frame */

	do {
		out = (ZSTD_outBuffer){ .dst = decoder->block, .size = BLOCK_SIZE };
		status = ZSTD_decompressStream(context, &out, &in);
		store_block(decoder, out.pos);
	} while (status && !ZSTD_isError(status) && (in.pos < in.size || out.pos) &&
		 decoder->total <= KO_UNPACKED_LIMIT);
	decoder->next += in.pos;
	ZSTD_freeDCtx(context);
	if (!status || ZSTD_isError(status))
		return status ? KO_STREAM_DAMAGED : KO_STREAM_OK;
	if (ZSTD_getFrameContentSize(in.src, in.size) == ZSTD_CONTENTSIZE_ERROR)
		return KO_STREAM_HEADER_CUT;
	return KO_STREAM_CUT_SHORT;
}

const struct ko_compression ko_compressions[] = {
	{
		.name = "gzip",
		.suffix = ".gz",
		.option = "MODULE_COMPRESS_GZIP",
		.busybox_unpacks = true,
		.magic = GZIP_MAGIC,
		.magic_size = 2,
		.decode_stream = decode_gzip,
	},
	{
		.name = "xz",
		.suffix = ".xz",
		.option = "MODULE_COMPRESS_XZ",
		.busybox_unpacks = true,
		.magic = "\3757zXZ",
		.magic_size = 6,
		.decode_stream = decode_xz,
	},
	{
		.name = "zstd",
		.suffix = ".zst",
		.option = "MODULE_COMPRESS_ZSTD",
		.magic = "\x28\xb5\x2f\xfd",
		.magic_size = 4,
		.decode_stream = decode_zstd,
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

/* Returns the size of the content, and stops counting soon after the limit. */
static size_t decode_file(const struct ko_compression *format, GBytes *file, GByteArray *content,
			  size_t room, struct ko_streams *streams)
{
	size_t size, first_total;
	const guint8 *start = g_bytes_get_data(file, &size);
	g_autofree struct ko_decoder *decoder = g_new0(struct ko_decoder, 1);
	enum ko_stream_fault fault;

	decoder->next = start;
	decoder->end = start + size;
	decoder->content = g_byte_array_set_size(content, 0);
	decoder->room = room;
	fault = format->decode_stream(decoder);
	*streams = (struct ko_streams){ .fault = fault, .first_size = decoder->next - start };
	first_total = decoder->total;

	while (!fault && decoder->next < decoder->end && decoder->total <= KO_UNPACKED_LIMIT)
		fault = format->decode_stream(decoder);
	streams->trailer_cut = decoder->trailer_cut;
	if (!fault || streams->fault || decoder->total > KO_UNPACKED_LIMIT)
		return decoder->total;
	streams->stray_size = size - streams->first_size;
	g_byte_array_set_size(content, MIN(content->len, first_total));
	return first_total;
}

GBytes *ko_unpack(const struct ko_compression *format, GBytes *file, struct ko_streams *streams,
		  GError **error)
{
	g_autoptr(GByteArray) content = g_byte_array_new();
	size_t size = decode_file(format, file, content, UNMEASURED_LIMIT, streams);

	if (size > KO_UNPACKED_LIMIT) {
		fail(error, STATUS_USAGE,
		     "it unpacks to more than the limit of %d MiB\nIf it really is that large, unpack it with `%s -d` first.",
		     KO_UNPACKED_LIMIT >> 20, format->name);
		return NULL;
	}
	if (!streams->fault && size > UNMEASURED_LIMIT)
		decode_file(format, file, content, size, streams);
	if (!streams->fault && content->len >= format->magic_size &&
	    !memcmp(content->data, format->magic, format->magic_size))
		streams->fault = KO_STREAM_NESTED;
	if (streams->fault)
		return g_bytes_new(NULL, 0);
	return g_byte_array_free_to_bytes(g_steal_pointer(&content));
}

char *ko_stream_fault_text(const struct ko_compression *format, enum ko_stream_fault fault)
{
	if (fault == KO_STREAM_NESTED)
		return g_strdup_printf("the file was compressed with %s more than once",
				       format->name);
	return g_strdup_printf("the %s stream is %s", format->name,
			       fault == KO_STREAM_DAMAGED ? "damaged" : "cut short");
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
	struct ko_streams streams;

	if (!stream) {
		fail_errno(error, STATUS_USAGE, "cannot read %s", path);
		return NULL;
	}
	file = read_stream(stream, path, error);
	if (stream != stdin)
		fclose(stream);
	if (!file || !ko_compression_of(file))
		return g_steal_pointer(&file);
	content = ko_unpack(ko_compression_of(file), file, &streams, error);
	if (!content) {
		g_prefix_error(error, "%s: ", path);
		return NULL;
	}
	if (!streams.fault && !streams.stray_size && !streams.trailer_cut)
		return g_steal_pointer(&content);
	if (!streams.fault)
		streams.fault = streams.stray_size ? KO_STREAM_DAMAGED : KO_STREAM_CUT_SHORT;
	damage = ko_stream_fault_text(ko_compression_of(file), streams.fault);
	fail(error, STATUS_USAGE, "cannot read %s: %s", path, damage);
	return NULL;
}
