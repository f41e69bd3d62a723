/* SPDX-License-Identifier: GPL-2.0 */
/* A signed module ends with a PKCS#7 message, a struct ko_trailer, and a marker text. */
#ifndef MODLAB_KO_TRAILER_H
#define MODLAB_KO_TRAILER_H

#include <glib.h>

#define KO_SIGNATURE_MARKER "~Module signature appended~\n"
#define KO_SIGNATURE_MARKER_SIZE (sizeof(KO_SIGNATURE_MARKER) - 1)
#define KO_ID_PKCS7 2

/* The kernel's struct module_signature. With PKCS#7, only id_type and length are not 0. */
struct ko_trailer {
	guint8 algorithm;
	guint8 hash;
	guint8 id_type;
	guint8 signer_length;
	guint8 key_id_length;
	guint8 padding[3];
	guint32 length; /* the size of the message; it is big-endian in the file */
};

enum ko_trailer_state {
	KO_TRAILER_ABSENT,
	KO_TRAILER_TOO_LONG, /* the length in the trailer is larger than the file */
	KO_TRAILER_NOT_PKCS7,
	KO_TRAILER_RESERVED, /* a field that must be zero is not */
	KO_TRAILER_SOUND, /* the trailer is valid */
};

/*
 * Validates the trailer as the kernel does. Sets @signed_size to the number of bytes before the
 * PKCS#7 message, or to the size of @image if the trailer is not valid.
 */
enum ko_trailer_state ko_read_trailer(GBytes *image, struct ko_trailer *trailer,
				      size_t *signed_size);

#endif
