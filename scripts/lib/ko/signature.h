/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and verifies a module's signature. */
#ifndef MODLAB_KO_SIGNATURE_H
#define MODLAB_KO_SIGNATURE_H

#include "scripts/lib/ko/ko.h"
#include "scripts/lib/ko/trailer.h"

struct ko_signature {
	enum ko_trailer_state trailer;

	/* These are set only if the trailer is valid and the PKCS#7 message can be parsed. */
	char *signer; /* the common name of the certificate's issuer */
	char *key; /* the certificate's serial number or key ID, as modinfo prints it */
	const char *hash; /* the hash algorithm, for example "sha256" */
	bool has_content; /* the message contains a copy of the signed data */
	bool has_attributes; /* the message has signed attributes, which the kernel forbids */
	bool is_mldsa; /* ML-DSA signs the data or the attributes, and not a digest of them */

	const struct ko *ko;
	struct CMS_ContentInfo_st *message;
};

/* @ko must outlive @signature. */
void ko_signature_read(const struct ko *ko, struct ko_signature *signature);
void ko_signature_clear(struct ko_signature *signature);

typedef struct ko_signature ko_signature;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ko_signature, ko_signature_clear)

/* A set of certificates. It does not change after it is set up, so threads can share it. */
struct ko_keyring;

/*
 * Collects all DER certificates in @data. A kernel image contains the certificates that it trusts.
 */
struct ko_keyring *ko_keyring_find(const guint8 *data, size_t size);
void ko_keyring_free(struct ko_keyring *keyring);

typedef struct ko_keyring ko_keyring;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ko_keyring, ko_keyring_free)

/*
 * Finds the certificates of CONFIG_SYSTEM_REVOCATION_KEYS in a kernel image. Call it only for a
 * kernel that has such certificates. Returns their total size in bytes and sets @list_start, or
 * returns 0 if it cannot find them.
 */
size_t ko_find_revocation_list(const guint8 *data, size_t size, size_t *list_start);

/* Whether the kernel image in @data blacklists the hash of any certificate in @keyring. */
bool ko_keyring_is_blacklisted(const struct ko_keyring *keyring, const guint8 *data, size_t size);

/*
 * Makes @keyring remember in the file @path which signatures were valid, because verifying an ECDSA
 * signature is slow. Each set of certificates needs a separate file.
 */
void ko_keyring_keep_journal(struct ko_keyring *keyring, const char *path);

/* Returns the certificates one after another, in a form that ko_keyring_find() can read. */
GBytes *ko_keyring_save(const struct ko_keyring *keyring);

/* Returns the common names of the certificates, quoted and separated by commas. */
char *ko_keyring_describe(const struct ko_keyring *keyring);

enum ko_trust {
	KO_TRUSTED,
	KO_UNKNOWN_KEY,
	KO_ALTERED, /* the key is known, but the signature does not match the content */
	KO_UNVERIFIED, /* the key is known, but this host's OpenSSL lacks its algorithm */
};

/* Call this only if the message was parsed, which means that @signature->hash is set. */
enum ko_trust ko_signature_verify(const struct ko_signature *signature,
				  const struct ko_keyring *keyring);

#endif
