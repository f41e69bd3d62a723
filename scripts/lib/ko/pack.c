// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/pack.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

/* This preset has a dictionary of 1 MiB, which is the size that Kbuild uses. */
#define XZ_PRESET 1

#define GZIP_WINDOW_BITS (16 + MAX_WBITS) /* 16 makes zlib write a gzip header */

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

static bool pack_gzip(const GByteArray *module, GByteArray *out)
{
	z_stream stream = { .next_in = module->data, .avail_in = module->len };
	int status;

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	g_byte_array_set_size(out, deflateBound(&stream, module->len));
	stream.next_out = out->data;
	stream.avail_out = out->len;
	status = deflate(&stream, Z_FINISH);
	g_byte_array_set_size(out, stream.total_out);
	deflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool pack_zstd(const GByteArray *module, GByteArray *out)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	size_t size;

	/* Without the content's size the header always has six bytes, which fixtures rely on. */
	ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, false);
	g_byte_array_set_size(out, ZSTD_compressBound(module->len));
	size = ZSTD_compress2(context, out->data, out->len, module->data, module->len);
	g_byte_array_set_size(out, ZSTD_isError(size) ? 0 : size);
	ZSTD_freeCCtx(context);
	return !ZSTD_isError(size);
}

GByteArray *ko_pack(const GByteArray *module, enum ko_packing packing, GError **error)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	bool ok = false;

	switch (packing) {
	case KO_PACK_GZIP:
		ok = pack_gzip(module, out);
		break;
	case KO_PACK_XZ:
		ok = pack_xz(module, LZMA_CHECK_CRC32, out);
		break;
	case KO_PACK_XZ_CRC64:
		ok = pack_xz(module, LZMA_CHECK_CRC64, out);
		break;
	case KO_PACK_ZSTD:
		ok = pack_zstd(module, out);
		break;
	}
	if (!ok) {
		fail(error, STATUS_UNTESTABLE, "cannot compress a module");
		return NULL;
	}
	return g_steal_pointer(&out);
}
