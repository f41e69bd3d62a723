// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/trailer.h"

#include <string.h>

enum ko_trailer_state ko_read_trailer(GBytes *image, struct ko_trailer *trailer,
				      size_t *signed_size)
{
	const guint8 *data = g_bytes_get_data(image, signed_size);
	size_t size = *signed_size;

	if (size <= KO_SIGNATURE_MARKER_SIZE)
		return KO_TRAILER_ABSENT;
	size -= KO_SIGNATURE_MARKER_SIZE;
	if (memcmp(data + size, KO_SIGNATURE_MARKER, KO_SIGNATURE_MARKER_SIZE) != 0)
		return KO_TRAILER_ABSENT;
	if (size <= sizeof(*trailer))
		return KO_TRAILER_TOO_LONG;

	size -= sizeof(*trailer);
	memcpy(trailer, data + size, sizeof(*trailer));
	trailer->length = GUINT32_FROM_BE(trailer->length);
	if (trailer->length >= size)
		return KO_TRAILER_TOO_LONG;
	if (trailer->id_type != KO_ID_PKCS7)
		return KO_TRAILER_NOT_PKCS7;
	if (trailer->algorithm || trailer->hash || trailer->signer_length ||
	    trailer->key_id_length || trailer->padding[0] || trailer->padding[1] ||
	    trailer->padding[2])
		return KO_TRAILER_RESERVED;
	*signed_size = size - trailer->length;
	return KO_TRAILER_SOUND;
}
