/* SPDX-License-Identifier: GPL-2.0 */
/* Unpacks the compression formats in which modules are installed: gzip, xz and zstd. */
#ifndef MODLAB_KO_COMPRESSION_H
#define MODLAB_KO_COMPRESSION_H

#include "scripts/lib/base/error.h"

/* The most bytes that a file may have when unpacked. Uncompressed files have no limit. */
#define KO_UNPACKED_LIMIT (512 << 20)

enum ko_stream_fault {
	KO_STREAM_OK,
	KO_STREAM_DAMAGED,
	KO_STREAM_CUT_SHORT,
	KO_STREAM_HEADER_CUT, /* the file ends within the header of a zstd frame */
	KO_STREAM_NESTED, /* the content is compressed again in the same format */
};

struct ko_decoder;

struct ko_compression {
	const char *name; /* the name of the format and of its program */
	const char *suffix;
	const char *option; /* the config option that selects this format for modules */
	bool busybox_unpacks;
	const char *magic; /* a file in this format starts with these bytes */
	size_t magic_size;
	enum ko_stream_fault (*decode_stream)(struct ko_decoder *decoder);
};

/* The last row of this table is empty. */
extern const struct ko_compression ko_compressions[];

/* Recognises the format by the first bytes of @file. Returns NULL if @file is not compressed. */
const struct ko_compression *ko_compression_of(GBytes *file);

/*
 * Describes the streams of a compressed file. A stream is the output of one run of a compressor,
 * and a file can hold several in a row. Tools such as xz unpack all of them, but the kernel unpacks
 * only the first.
 */
struct ko_streams {
	enum ko_stream_fault fault; /* why the first stream cannot be unpacked */
	size_t first_size; /* the first stream takes this many bytes of the file */
	size_t stray_size; /* this many bytes follow the first stream and cannot be unpacked */
	bool trailer_cut; /* a gzip file lacks a part of its trailer, but none of its content */
};

/*
 * Returns the content of all streams, or of the first stream if stray bytes follow it. The content
 * is empty if the call sets @streams->fault. The call fails only if the content exceeds
 * KO_UNPACKED_LIMIT.
 */
[[nodiscard]] GBytes *ko_unpack(const struct ko_compression *format, GBytes *file,
				struct ko_streams *streams, GError **error);

/* Returns a phrase such as "the xz stream is cut short". */
char *ko_stream_fault_text(const struct ko_compression *format, enum ko_stream_fault fault);

/* Reads a file or a pipe, and unpacks it if it is compressed. The @path "-" is standard input. */
[[nodiscard]] GBytes *ko_read_unpacked(const char *path, GError **error);

#endif
