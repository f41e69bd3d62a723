/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a compressed file's first stream ends. The kernel unpacks that one alone; libarchive, like
 * the tools, goes on to the end of the file and does not tell where one stream met the next.
 */
#ifndef MODLAB_KO_STREAM_H
#define MODLAB_KO_STREAM_H

#include "scripts/lib/ko/compression.h"

/* All of @file if the stream has no end that can be found. */
GBytes *ko_first_stream(const struct ko_compression *format, GBytes *file);

/* A copy that unpacks, if @file is gzip and lacks only some of the trailer, which no kernel reads. */
GBytes *ko_mend_trailer(const struct ko_compression *format, GBytes *file);

/* Of the zstd frame that starts @file; 0 if the file ends within it. */
size_t ko_zstd_header_size(GBytes *file);

#endif
