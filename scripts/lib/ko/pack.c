// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <lzma.h>

/* Its dictionary is Kbuild's 1 MiB. */
#define XZ_PRESET 1

/* libarchive cannot choose the check. */
static bool pack_xz(const GByteArray *module, lzma_check check, GByteArray *out)
{
	size_t size = 0;
	lzma_ret status;

	g_byte_array_set_size(out, lzma_stream_buffer_bound(module->len));
	status = lzma_easy_buffer_encode(XZ_PRESET, check, NULL, module->data, module->len,
					 out->data, &size, out->len);
	g_byte_array_set_size(out, size);
	return status == LZMA_OK;
}

static la_ssize_t collect(struct archive *writer, void *out, const void *block, size_t size)
{
	g_byte_array_append(out, block, size);
	return (la_ssize_t)size;
}

static bool pack_stream(const GByteArray *module, int filter, const char *options, GByteArray *out)
{
	struct archive_entry *entry = archive_entry_new();
	struct archive *writer = archive_write_new();
	bool ok;

	archive_entry_set_filetype(entry, AE_IFREG);
	ok = !archive_write_add_filter(writer, filter) && !archive_write_set_format_raw(writer) &&
	     !archive_write_set_options(writer, options) &&
	     !archive_write_set_bytes_per_block(writer, 0) &&
	     !archive_write_open(writer, out, NULL, collect, NULL) &&
	     !archive_write_header(writer, entry) &&
	     archive_write_data(writer, module->data, module->len) == module->len &&
	     !archive_write_close(writer);
	archive_write_free(writer);
	archive_entry_free(entry);
	return ok;
}

GByteArray *ko_pack(const GByteArray *module, enum ko_packing packing, GError **error)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	bool ok = false;

	switch (packing) {
	case KO_PACK_GZIP:
		ok = pack_stream(module, ARCHIVE_FILTER_GZIP, "gzip:!timestamp", out);
		break;
	case KO_PACK_XZ:
		ok = pack_xz(module, LZMA_CHECK_CRC32, out);
		break;
	case KO_PACK_XZ_CRC64:
		ok = pack_xz(module, LZMA_CHECK_CRC64, out);
		break;
	case KO_PACK_ZSTD:
		ok = pack_stream(module, ARCHIVE_FILTER_ZSTD, NULL, out);
		break;
	}
	if (!ok) {
		fail(error, STATUS_UNTESTABLE, "cannot compress a module");
		return NULL;
	}
	return g_steal_pointer(&out);
}
