// SPDX-License-Identifier: GPL-2.0
#include "scripts/lib/ko/signature.h"

#include <fcntl.h>
#include <unistd.h>

#include "scripts/lib/base/fs.h"
#include "scripts/lib/base/text.h"
#include "scripts/lib/ko/crypto.h"

/* A certificate starts with two nested SEQUENCEs, each with a length of two bytes. */
#define DER_SEQUENCE "\x30\x82"
#define DER_HEADER_SIZE 4

/* The size of a list of certificates is aligned to at most this many bytes (on arm64). */
#define LIST_ALIGNMENT 256

/* At most this many certificates are read from a PKCS#7 message. */
#define CHAIN_LIMIT 8

struct ko_keyring {
	GPtrArray *certificates;
	GHashTable *verified; /* the lines that the journal had when it was opened */
	int journal; /* or -1 */
};

struct signed_digest {
	const EVP_MD *hash;
	const ASN1_OCTET_STRING *value;
	guint8 digest[EVP_MAX_MD_SIZE];
	unsigned int digest_size;
};

static char *common_name(const X509_NAME *name)
{
	char text[256] = "";

	if (name)
		X509_NAME_get_text_by_NID(name, NID_commonName, text, sizeof(text));
	return g_strdup(text);
}

static char *colon_hex(const ASN1_STRING *bytes)
{
	char *hex = OPENSSL_buf2hexstr(ASN1_STRING_get0_data(bytes), ASN1_STRING_length(bytes));
	char *copy = g_strdup(hex ?: "");

	OPENSSL_free(hex);
	return copy;
}

static CMS_SignerInfo *first_signer(CMS_ContentInfo *message)
{
	return sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(message), 0);
}

/* OpenSSL before 3.5 has no names for the three variants of ML-DSA. */
static bool is_mldsa(const X509_ALGOR *algorithm)
{
	static const char *const identifiers[] = { "2.16.840.1.101.3.4.3.17",
						   "2.16.840.1.101.3.4.3.18",
						   "2.16.840.1.101.3.4.3.19", NULL };
	char dotted[32] = "";

	OBJ_obj2txt(dotted, sizeof(dotted), algorithm->algorithm, 1);
	return g_strv_contains(identifiers, dotted);
}

static void describe(struct ko_signature *signature, CMS_SignerInfo *signer)
{
	ASN1_OCTET_STRING *key_id = NULL;
	ASN1_INTEGER *serial = NULL;
	X509_NAME *issuer = NULL;
	X509_ALGOR *digest, *algorithm;

	if (!CMS_SignerInfo_get0_signer_id(signer, &key_id, &issuer, &serial))
		return;
	CMS_SignerInfo_get0_algs(signer, NULL, NULL, &digest, &algorithm);
	signature->is_mldsa = is_mldsa(algorithm);
	signature->signer = common_name(issuer);
	signature->key = colon_hex(serial ?: key_id);
	signature->hash = OBJ_nid2ln(OBJ_obj2nid(digest->algorithm));
	signature->has_content = !CMS_is_detached(signature->message);
	signature->has_attributes = CMS_signed_get_attr_count(signer) > 0;
}

void ko_signature_read(const struct ko *ko, struct ko_signature *signature)
{
	struct ko_trailer trailer;
	const guint8 *next;
	size_t size;

	*signature = (struct ko_signature){ .ko = ko };
	signature->trailer = ko_read_trailer(ko->image, &trailer, &size);
	if (signature->trailer != KO_TRAILER_SOUND)
		return;
	next = ko->data + size;
	signature->message = d2i_CMS_ContentInfo(NULL, &next, trailer.length);
	if (signature->message && first_signer(signature->message))
		describe(signature, first_signer(signature->message));
	ERR_clear_error();
}

void ko_signature_clear(struct ko_signature *signature)
{
	CMS_ContentInfo_free(signature->message);
	g_free(signature->signer);
	g_free(signature->key);
	*signature = (struct ko_signature){};
}

/* Returns the first certificate at or after *@end, and sets *@start and *@end to its bounds. */
static X509 *next_certificate(const guint8 *data, size_t size, size_t *start, size_t *end)
{
	X509 *certificate = NULL;

	while (!certificate && size - *end > 2 * DER_HEADER_SIZE) {
		const guint8 *next =
			memmem(data + *end, size - *end - 2 * DER_HEADER_SIZE, DER_SEQUENCE, 2);

		if (!next)
			break;
		*start = next - data;
		if (!memcmp(next + DER_HEADER_SIZE, DER_SEQUENCE, 2))
			certificate = d2i_X509(NULL, &next, (long)(size - *start));
		*end = certificate ? (size_t)(next - data) : *start + 1;
	}
	ERR_clear_error();
	return certificate;
}

struct ko_keyring *ko_keyring_find(const guint8 *data, size_t size)
{
	struct ko_keyring *keyring = g_new(struct ko_keyring, 1);
	size_t start, end = 0;

	keyring->verified = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	keyring->journal = -1;
	keyring->certificates = g_ptr_array_new_with_free_func((GDestroyNotify)X509_free);
	for (X509 *certificate; (certificate = next_certificate(data, size, &start, &end));)
		g_ptr_array_add(keyring->certificates, certificate);
	return keyring;
}

/* Returns the first aligned 64-bit word after @offset that is not padding, or 0. */
static guint64 word_after(const guint8 *data, size_t size, size_t offset)
{
	size_t limit = MIN(size, offset + LIST_ALIGNMENT + sizeof(guint64));
	guint64 word = 0;

	for (offset += -offset % sizeof(word); !word && offset + sizeof(word) <= limit;
	     offset += sizeof(word))
		memcpy(&word, data + offset, sizeof(word));
	return GUINT64_FROM_LE(word);
}

/*
 * A distribution's image has no symbols, so this relies on the layout. The kernel links the revoked
 * certificates after the trusted ones, and each list is followed by its size in bytes.
 */
size_t ko_find_revocation_list(const guint8 *data, size_t size, size_t *list_start)
{
	size_t start, end = 0, first = SIZE_MAX, list_size = 0;

	for (X509 *certificate; (certificate = next_certificate(data, size, &start, &end));) {
		guint64 word = word_after(data, size, end);

		X509_free(certificate);
		first = MIN(first, start);
		if (word >= end - start && word < end - first &&
		    !memcmp(data + end - word, DER_SEQUENCE, 2)) {
			*list_start = end - word;
			list_size = word;
		}
	}
	return list_size;
}

/* An entry is "tbs:" and a hash of the signed part. Kernels differ in the hash that they use. */
bool ko_keyring_is_blacklisted(const struct ko_keyring *keyring, const guint8 *data, size_t size)
{
	static const GChecksumType hashes[] = { G_CHECKSUM_SHA1, G_CHECKSUM_SHA256,
						G_CHECKSUM_SHA384, G_CHECKSUM_SHA512 };
	bool found = false;

	for (unsigned int i = 0; i < keyring->certificates->len; i++) {
		guint8 *signed_part = NULL;
		int length = i2d_re_X509_tbs(keyring->certificates->pdata[i], &signed_part);

		for (size_t j = 0; length > 0 && j < G_N_ELEMENTS(hashes); j++) {
			g_autofree char *hash =
				g_compute_checksum_for_data(hashes[j], signed_part, length);

			found |= !!memmem(data, size, hash, strlen(hash));
		}
		OPENSSL_free(signed_part);
	}
	return found;
}

void ko_keyring_free(struct ko_keyring *keyring)
{
	if (!keyring)
		return;
	if (keyring->journal >= 0)
		close(keyring->journal);
	g_hash_table_unref(keyring->verified);
	g_ptr_array_unref(keyring->certificates);
	g_free(keyring);
}

void ko_keyring_keep_journal(struct ko_keyring *keyring, const char *path)
{
	g_autofree char *text = fs_read_text(path, NULL);

	keyring->journal = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	text_for_each_line(line, text)
		g_hash_table_add(keyring->verified, g_strconcat(line, "\n", NULL));
}

GBytes *ko_keyring_save(const struct ko_keyring *keyring)
{
	GByteArray *all = g_byte_array_new();

	for (unsigned int i = 0; i < keyring->certificates->len; i++) {
		guint8 *encoded = NULL;
		int size = i2d_X509(keyring->certificates->pdata[i], &encoded);

		g_byte_array_append(all, encoded, MAX(size, 0));
		OPENSSL_free(encoded);
	}
	return g_byte_array_free_to_bytes(all);
}

char *ko_keyring_describe(const struct ko_keyring *keyring)
{
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < keyring->certificates->len; i++) {
		const X509 *certificate = keyring->certificates->pdata[i];
		g_autofree char *name = common_name(X509_get_subject_name(certificate));

		g_string_append_printf(text, "%s\"%s\"", i ? ", " : "", name);
	}
	return g_string_free(text, FALSE);
}

static X509 *find_signer(CMS_SignerInfo *signer, const GPtrArray *certificates)
{
	for (unsigned int i = 0; i < certificates->len; i++)
		if (!CMS_SignerInfo_cert_cmp(signer, certificates->pdata[i]))
			return certificates->pdata[i];
	return NULL;
}

static X509 *find_issuer(X509 *subject, const GPtrArray *certificates)
{
	for (unsigned int i = 0; i < certificates->len; i++) {
		X509 *issuer = certificates->pdata[i];

		if (!X509_cmp(issuer, subject) ||
		    (!X509_NAME_cmp(X509_get_subject_name(issuer), X509_get_issuer_name(subject)) &&
		     X509_verify(subject, X509_get0_pubkey(issuer)) == 1))
			return issuer;
	}
	return NULL;
}

/* Like the kernel, this ignores the dates and the purposes of certificates. */
static bool chain_is_trusted(X509 *certificate, const GPtrArray *carried,
			     const struct ko_keyring *keyring)
{
	for (int i = 0; certificate && i < CHAIN_LIMIT; i++) {
		if (find_issuer(certificate, keyring->certificates))
			return true;
		certificate = find_issuer(certificate, carried);
	}
	return false;
}

static GPtrArray *carried_certificates(CMS_ContentInfo *message)
{
	GPtrArray *certificates = g_ptr_array_new_with_free_func((GDestroyNotify)X509_free);
	STACK_OF(X509) *stack = CMS_get1_certs(message);

	while (sk_X509_num(stack) > 0 && certificates->len < CHAIN_LIMIT)
		g_ptr_array_add(certificates, sk_X509_pop(stack));
	sk_X509_pop_free(stack, X509_free);
	return certificates;
}

static bool verify_digest(const struct signed_digest *claim, EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = key ? EVP_PKEY_CTX_new(key, NULL) : NULL;
	int status = context ? EVP_PKEY_verify_init(context) : 0;

	if (status == 1)
		status = EVP_PKEY_CTX_set_signature_md(context, claim->hash);
	if (status == 1)
		status = EVP_PKEY_verify(context, ASN1_STRING_get0_data(claim->value),
					 ASN1_STRING_length(claim->value), claim->digest,
					 claim->digest_size);
	EVP_PKEY_CTX_free(context);
	return status == 1;
}

static bool verify_data(const struct ko *ko, const struct signed_digest *claim, EVP_PKEY *key)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	bool matches = false;

	if (context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1)
		matches = EVP_DigestVerify(context, ASN1_STRING_get0_data(claim->value),
					   ASN1_STRING_length(claim->value), ko->data,
					   ko->size) == 1;
	EVP_MD_CTX_free(context);
	return matches;
}

/* The signature covers the attributes, one of which is the digest of the data. */
static bool verify_attributes(CMS_SignerInfo *signer, const struct signed_digest *claim,
			      X509 *owner)
{
	const int only_one = -3;
	const ASN1_OCTET_STRING *digest =
		CMS_signed_get0_data_by_OBJ(signer, OBJ_nid2obj(NID_pkcs9_messageDigest), only_one,
					    V_ASN1_OCTET_STRING);

	if (!digest || ASN1_STRING_length(digest) != (int)claim->digest_size ||
	    memcmp(ASN1_STRING_get0_data(digest), claim->digest, claim->digest_size) != 0)
		return false;
	CMS_SignerInfo_set1_signer_cert(signer, owner);
	return CMS_SignerInfo_verify(signer) == 1;
}

static bool verify_claim(const struct ko_signature *signature, const struct signed_digest *claim,
			 X509 *owner)
{
	if (signature->has_attributes)
		return verify_attributes(first_signer(signature->message), claim, owner);
	if (signature->is_mldsa)
		return verify_data(signature->ko, claim, X509_get0_pubkey(owner));
	return verify_digest(claim, X509_get0_pubkey(owner));
}

/* Returns the journal's line for this pair of content and signature. */
static char *fingerprint(const struct ko_signature *signature, const struct signed_digest *claim)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	const struct ko *ko = signature->ko;

	g_checksum_update(sum, claim->digest, claim->digest_size);
	g_checksum_update(sum, ko->data + ko->size,
			  (gssize)(g_bytes_get_size(ko->image) - ko->size));
	return g_strconcat(g_checksum_get_string(sum), "\n", NULL);
}

static bool signed_by(const struct ko_signature *signature, X509 *owner,
		      const struct ko_keyring *keyring)
{
	struct signed_digest claim = {
		.hash = EVP_get_digestbyname(signature->hash),
		.value = CMS_SignerInfo_get0_signature(first_signer(signature->message)),
	};
	g_autofree char *fact = NULL;

	if (!claim.hash || !EVP_Digest(signature->ko->data, signature->ko->size, claim.digest,
				       &claim.digest_size, claim.hash, NULL))
		return false;
	fact = fingerprint(signature, &claim);
	if (g_hash_table_contains(keyring->verified, fact))
		return true;
	if (!verify_claim(signature, &claim, owner))
		return false;
	if (keyring->journal >= 0)
		fs_write_all(keyring->journal, fact, strlen(fact));
	return true;
}

enum ko_trust ko_signature_verify(const struct ko_signature *signature,
				  const struct ko_keyring *keyring)
{
	g_autoptr(GPtrArray) carried = carried_certificates(signature->message);
	CMS_SignerInfo *signer = first_signer(signature->message);
	X509 *trusted = find_signer(signer, keyring->certificates);
	X509 *owner = trusted ?: find_signer(signer, carried);
	enum ko_trust trust = KO_UNKNOWN_KEY;

	if (owner && !X509_get0_pubkey(owner))
		trust = KO_UNVERIFIED;
	else if (owner && !signed_by(signature, owner, keyring))
		trust = KO_ALTERED;
	else if (trusted || chain_is_trusted(owner, carried, keyring))
		trust = KO_TRUSTED;
	ERR_clear_error();
	return trust;
}
