/* SPDX-License-Identifier: GPL-2.0 */
/* Compresses a module. */
#ifndef MODLAB_KO_PACK_H
#define MODLAB_KO_PACK_H

#include "scripts/lib/base/error.h"

enum ko_packing {
	KO_PACK_GZIP,
	KO_PACK_XZ, /* with a CRC32 check, which is what Kbuild uses */
	KO_PACK_XZ_CRC64, /* with a CRC64 check, which is xz's default; the kernel refuses it */
	KO_PACK_ZSTD,
};

/* The same bytes always give the same result. */
[[nodiscard]] GByteArray *ko_pack(const GByteArray *module, enum ko_packing packing,
				  GError **error);

#endif
