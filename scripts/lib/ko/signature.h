/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and verifying a module's signature. */
#ifndef MODLAB_KO_SIGNATURE_H
#define MODLAB_KO_SIGNATURE_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/ko/trailer.h"

struct ko_signature {
	enum ko_trailer_state trailer;

	/* NULL unless the trailer is sound and the message can be parsed. */
	char *signer; /* the common name of the certificate's issuer */
	char *key; /* its serial number or key identifier, as modinfo prints it */
	const char *hash; /* "sha256" */
	bool has_content; /* it is not detached */
	bool has_attributes; /* authenticated ones, which the kernel forbids in a module's */
	bool is_mldsa; /* ML-DSA signs the data or the attributes, and not a digest of them */

	const struct ko *ko;
	struct CMS_ContentInfo_st *message;
};

/* @ko must outlive @signature. */
void ko_signature_read(const struct ko *ko, struct ko_signature *signature);
void ko_signature_clear(struct ko_signature *signature);

typedef struct ko_signature ko_signature;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ko_signature, ko_signature_clear)

/* Certificates. Read-only once made, so threads can share it. */
struct ko_keyring;

/* Finds the DER certificates anywhere in @data, as a kernel image holds those that it trusts. */
struct ko_keyring *ko_keyring_find(const guint8 *data, size_t size);
void ko_keyring_free(struct ko_keyring *keyring);

/*
 * Checking an ECDSA signature takes as long as unpacking the module, so those that pass are noted
 * in the file @path, by a digest of all their bytes. The file must serve these certificates only.
 */
void ko_keyring_keep_journal(struct ko_keyring *keyring, const char *path);

/* The certificates end to end, for ko_keyring_find(). */
GBytes *ko_keyring_save(const struct ko_keyring *keyring);

/* Their subjects' common names, quoted and separated by commas. */
char *ko_keyring_describe(const struct ko_keyring *keyring);

enum ko_trust {
	KO_TRUSTED,
	KO_UNKNOWN_KEY,
	KO_ALTERED, /* the key is known, and did not sign these bytes */
	KO_UNVERIFIED, /* the key is known, but this host's OpenSSL lacks its algorithm */
};

/* For a signature whose message was parsed. */
enum ko_trust ko_signature_verify(const struct ko_signature *signature,
				  const struct ko_keyring *keyring);

#endif
