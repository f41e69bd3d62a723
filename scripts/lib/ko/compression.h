/* SPDX-License-Identifier: GPL-2.0 */
/* The formats in which modules are installed. */
#ifndef MODLAB_KO_COMPRESSION_H
#define MODLAB_KO_COMPRESSION_H

#include "scripts/lib/base/error.h"

/* A compressed file may unpack to this many bytes. Plain files are mapped, and have no limit. */
#define KO_UNPACKED_LIMIT (512 << 20)

/* How the description of the damage ends, if the stream is only incomplete or holds another. */
#define KO_CUT_SHORT "cut short"
#define KO_NESTED "more than once"

struct archive;

struct ko_compression {
	const char *name; /* of the format and its program */
	const char *suffix;
	const char *option; /* that makes Kbuild write it, and the kernel read it */
	bool busybox_unpacks;
	const char *magic;
	size_t magic_size;
	int (*enable)(struct archive *reader);
};

/* Ends with an empty row. */
extern const struct ko_compression ko_compressions[];

/* By content. NULL if @file is in none of the formats. */
const struct ko_compression *ko_compression_of(GBytes *file);

/* Fails only past the limit. A damaged stream gives no bytes, and sets @damage. */
[[nodiscard]] GBytes *ko_unpack(const struct ko_compression *format, GBytes *file, char **damage,
				GError **error);

/* A file's content, unpacked if need be. It may be a pipe; "-" is standard input. */
[[nodiscard]] GBytes *ko_read_unpacked(const char *path, GError **error);

#endif
